#include "support/parallel.h"

#include <algorithm>
#include <utility>

namespace pemsim {

int64_t Processors() { return std::max(std::thread::hardware_concurrency(), 1U); }

void Helpers::Offer(BackgroundWork& work) {
  while (threads_.size() < count_) threads_.emplace_back(&Helpers::Serve, this);
  {
    const std::lock_guard lock(mutex_);
    offered_.push_back(&work);
  }
  has_work_.notify_all();
}

void Helpers::Withdraw(BackgroundWork& work) {
  std::unique_lock lock(mutex_);
  std::erase(offered_, &work);
  has_left_.wait(lock, [&] { return work.helpers_at_it_ == 0; });
}

void Helpers::Serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [this] { return are_dismissed_ || !offered_.empty(); });
    if (are_dismissed_) return;
    BackgroundWork& work = *offered_.front();
    ++work.helpers_at_it_;
    lock.unlock();
    work.TakeTurns();
    lock.lock();
    std::erase(offered_, &work);
    if (--work.helpers_at_it_ == 0) has_left_.notify_one();
  }
}

void Helpers::Dismiss() {
  if (threads_.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    are_dismissed_ = true;
  }
  has_work_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
  are_dismissed_ = false;
}

BackgroundWork::BackgroundWork(size_t count, Helpers& helpers, std::function<void(size_t)> work)
    : helpers_(helpers), work_(std::move(work)), pieces_(count) {
  helpers_.Offer(*this);
}

void BackgroundWork::Try(size_t index) {
  Piece& piece = pieces_[index];
  if (piece.is_taken.test_and_set()) return;
  try {
    work_(index);
  } catch (...) {
    piece.failure = std::current_exception();
    next_ = pieces_.size();
  }
  piece.is_done.test_and_set();
  piece.is_done.notify_one();
}

void BackgroundWork::TakeTurns() {
  for (size_t index = next_++; index < pieces_.size(); index = next_++) Try(index);
}

void BackgroundWork::Await(size_t index) {
  if (index >= pieces_.size() || pieces_[index].is_done.test()) return;
  Try(index);
  pieces_[index].is_done.wait(false);
}

void BackgroundWork::Finish() {
  TakeTurns();
  helpers_.Withdraw(*this);
  for (const Piece& piece : pieces_) {
    if (piece.failure) std::rethrow_exception(piece.failure);
  }
}

void InParallel(size_t count, int64_t jobs, const std::function<void(size_t)>& work) {
  if (count == 0) return;
  Helpers helpers(std::min<size_t>(jobs > 0 ? jobs : Processors(), count) - 1);
  BackgroundWork(count, helpers, work).Finish();
}

}  // namespace pemsim
