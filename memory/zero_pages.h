// Page-aligned, zeroed host memory that costs nothing until it is touched.
#pragma once

#include <cstddef>
#include <memory>

#include "sim/units.h"

namespace pemsim {

class ZeroPages {
 public:
  ZeroPages() = default;
  // Both throw std::bad_alloc. For speed, the first takes a small block from the heap, and touches it.
  explicit ZeroPages(Bytes size);
  static ZeroPages Mapped(Bytes size);

  // A copy leaves untouched the pages that hold only zeros.
  ZeroPages(const ZeroPages& other);
  ZeroPages(ZeroPages&&) = default;
  ZeroPages& operator=(const ZeroPages& other) { return *this = ZeroPages(other); }
  ZeroPages& operator=(ZeroPages&&) = default;
  ~ZeroPages() = default;

  std::byte* data() const { return pages_.get(); }

 private:
  struct Unmap {
    size_t size;  // 0 for a block from the heap.
    void operator()(std::byte* pages) const;
  };

  std::unique_ptr<std::byte, Unmap> pages_{nullptr, Unmap{0}};
  size_t size_ = 0;
};

}  // namespace pemsim
