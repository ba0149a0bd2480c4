#include "memory/host_pages.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
#include <new>
#include <vector>

#include "sim/poison.h"

namespace pemsim {
namespace {

// Every launch makes tags for each core's caches. At their size, the heap is much quicker than a mapping.
constexpr size_t kLargestFromHeap = 16384;
constexpr size_t kPage = 4096;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr std::align_val_t kPageAlignment{kPage};

// A process may have only some 65,000 mappings, so small blocks are filled instead, and none takes more than
// this many.
constexpr size_t kLargestFilled = size_t{128} << 10;
constexpr size_t kMostMappings = 256;
constexpr size_t kShortestMapping = size_t{1} << 20;

// A file in memory that holds at least `size` bytes of poison, or -1 if the process may not have one so
// large.
int PoisonFile(size_t size) {
  static std::mutex mutex;
  static const int file = memfd_create("pemsim poison", MFD_CLOEXEC);
  static size_t length = 0;
  const std::lock_guard lock(mutex);
  if (length >= size) return file;
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < size + kLargestFilled) return -1;
  const std::vector<uint64_t> part(kLargestFilled / sizeof kPoison, kPoison);
  for (; length < size; length += kLargestFilled) {
    if (pwrite(file, part.data(), kLargestFilled, static_cast<off_t>(length)) != kLargestFilled) return -1;
  }
  return file;
}

// Lays copy-on-write views of that file over the block.
bool MapPoison(std::byte* pages, size_t size) {
  const size_t step = std::min(size, std::max(kShortestMapping, std::bit_ceil(size / kMostMappings)));
  const int file = PoisonFile(step);
  if (file < 0) return false;
  for (size_t at = 0; at < size; at += step) {
    constexpr int kFlags = MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE;
    if (mmap(pages + at, std::min(step, size - at), PROT_READ | PROT_WRITE, kFlags, file, 0) == MAP_FAILED)
      throw std::bad_alloc();
  }
  return true;
}

}  // namespace

HostPages HostPages::Zeroed(Bytes size) {
  const auto length = static_cast<size_t>(size.count());
  if (length > kLargestFromHeap) return Mapped(size);
  HostPages small;
  small.pages_.reset(static_cast<std::byte*>(std::memset(operator new(length, kPageAlignment), 0, length)));
  small.size_ = size;
  return small;
}

HostPages HostPages::Table(Bytes size) {
  if (static_cast<size_t>(size.count()) < kHugePage / 2) return Zeroed(size);
  // Linux aligns a mapping of whole huge pages.
  HostPages table = Mapped(Bytes(RoundUp(size.count(), kHugePage)));
  madvise(table.data(), table.size_.count(), MADV_HUGEPAGE);
  return table;
}

HostPages HostPages::Poisoned(Bytes size) {
  HostPages poisoned = Mapped(size);
  poisoned.is_poisoned_ = true;
  const auto length = static_cast<size_t>(size.count());
  if (length <= kLargestFilled || !MapPoison(poisoned.data(), length))
    std::fill_n(reinterpret_cast<uint64_t*>(poisoned.data()), DivideUp(size.count(), sizeof kPoison),
                kPoison);
  return poisoned;
}

HostPages HostPages::Mapped(Bytes size) {
  const auto length = static_cast<size_t>(size.count());
  void* pages =
      mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  HostPages mapped;
  mapped.pages_ = {static_cast<std::byte*>(pages), Unmap{length}};
  mapped.size_ = size;
  return mapped;
}

void HostPages::WillOverwrite(std::span<std::byte> bytes) const {
  const auto page_of = [](const std::byte* place) { return reinterpret_cast<uintptr_t>(place) / kHugePage; };
  void* first = bytes.data();
  size_t left = bytes.size();
  if (std::align(kHugePage, kHugePage, first, left) == nullptr) return;
  is_huge_.resize(page_of(data() + size_.count()) - page_of(data()) + 1);
  for (auto* page = static_cast<std::byte*>(first); left >= kHugePage; page += kHugePage, left -= kHugePage) {
    auto is_huge = is_huge_[page_of(page) - page_of(data())];
    if (is_huge) continue;
    constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE;
    if (mmap(page, kHugePage, PROT_READ | PROT_WRITE, kFlags, -1, 0) == MAP_FAILED) throw std::bad_alloc();
    madvise(page, kHugePage, MADV_HUGEPAGE);
    is_huge = true;
  }
}

HostPages::HostPages(const HostPages& other)
    : HostPages(other.is_poisoned_ ? Poisoned(other.size_) : Zeroed(other.size_)) {
  const auto size = static_cast<size_t>(size_.count());
  for (size_t at = 0; at < size; at += kPage) {
    const size_t length = std::min(kPage, size - at);
    if (std::memcmp(data() + at, other.data() + at, length) != 0)
      std::memcpy(data() + at, other.data() + at, length);
  }
}

void HostPages::Unmap::operator()(std::byte* pages) const {
  if (size == 0) {
    operator delete(pages, kPageAlignment);
  } else {
    munmap(pages, size);
  }
}

}  // namespace pemsim
