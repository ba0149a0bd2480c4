#include "experiments/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace pemsim {

void InParallel(size_t count, int64_t jobs, const std::function<void(size_t)>& work) {
  const size_t wanted = jobs > 0 ? jobs : std::max(std::thread::hardware_concurrency(), 1U);
  std::vector<std::exception_ptr> failures(count);
  std::atomic<size_t> next = 0;
  {
    std::vector<std::jthread> threads(std::min(wanted, count));
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (size_t index = next++; index < count; index = next++) {
          try {
            work(index);
          } catch (...) {
            failures[index] = std::current_exception();
            next = count;
          }
        }
      });
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace pemsim
