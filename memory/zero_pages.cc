#include "memory/zero_pages.h"

#include <sys/mman.h>

#include <new>

namespace pemsim {

ZeroPages::ZeroPages(Bytes size) {
  const auto length = static_cast<size_t>(size.count());
  void* pages =
      mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  pages_ = {static_cast<std::byte*>(pages), Unmap{length}};
}

void ZeroPages::Unmap::operator()(std::byte* pages) const { munmap(pages, size); }

}  // namespace pemsim
