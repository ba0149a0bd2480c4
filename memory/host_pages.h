// Page-aligned host memory, which costs next to nothing until it is touched.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "sim/units.h"

namespace pemsim {

class HostPages {
 public:
  HostPages() = default;
  // These throw std::bad_alloc. For speed, the first takes a small block from the heap, and touches it.
  static HostPages Zeroed(Bytes size);
  // Zeros for a table that is read before it is written, all over. In small pages, each would fault twice,
  // and the second time interrupt every thread of the process.
  static HostPages Table(Bytes size);
  // Holds kPoison, for memory that a card leaves undefined.
  static HostPages Poisoned(Bytes size);

  // A copy leaves untouched the pages that are as they were made.
  HostPages(const HostPages& other);
  HostPages(HostPages&&) = default;
  HostPages& operator=(const HostPages& other) { return *this = HostPages(other); }
  HostPages& operator=(HostPages&&) = default;
  ~HostPages() = default;

  std::byte* data() const { return pages_.get(); }

  // Says that all of these bytes are about to be written, and leaves them undefined until then. Large parts
  // then get huge pages, which are much quicker to fill and to reach.
  void WillOverwrite(std::span<std::byte> bytes) const;

 private:
  struct Unmap {
    size_t size;  // 0 for a block from the heap.
    void operator()(std::byte* pages) const;
  };

  static HostPages Mapped(Bytes size);

  std::unique_ptr<std::byte, Unmap> pages_{nullptr, Unmap{0}};
  Bytes size_;
  bool is_poisoned_ = false;
  mutable std::vector<bool> is_huge_;  // For each huge page that it lies in.
};

}  // namespace pemsim
