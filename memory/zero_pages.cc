#include "memory/zero_pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace pemsim {
namespace {

// Every launch makes tags for each core's caches. At their size, the heap is much quicker than a mapping.
constexpr size_t kLargestFromHeap = 16384;
constexpr std::align_val_t kPageAlignment{4096};

}  // namespace

ZeroPages::ZeroPages(Bytes size) {
  const auto length = static_cast<size_t>(size.count());
  if (length > kLargestFromHeap) {
    *this = Mapped(size);
    return;
  }
  size_ = length;
  pages_.reset(static_cast<std::byte*>(std::memset(operator new(length, kPageAlignment), 0, length)));
}

ZeroPages ZeroPages::Mapped(Bytes size) {
  const auto length = static_cast<size_t>(size.count());
  void* pages =
      mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  ZeroPages mapped;
  mapped.pages_ = {static_cast<std::byte*>(pages), Unmap{length}};
  mapped.size_ = length;
  return mapped;
}

ZeroPages::ZeroPages(const ZeroPages& other) : ZeroPages(Bytes(static_cast<int64_t>(other.size_))) {
  constexpr auto kPage = static_cast<size_t>(kPageAlignment);
  for (size_t at = 0; at < size_; at += kPage) {
    const size_t length = std::min(kPage, size_ - at);
    if (std::memcmp(data() + at, other.data() + at, length) != 0)
      std::memcpy(data() + at, other.data() + at, length);
  }
}

void ZeroPages::Unmap::operator()(std::byte* pages) const {
  if (size == 0) {
    operator delete(pages, kPageAlignment);
  } else {
    munmap(pages, size);
  }
}

}  // namespace pemsim
