// Page-aligned, zeroed host memory that costs nothing until it is touched.
#pragma once

#include <cstddef>
#include <memory>

#include "sim/units.h"

namespace pemsim {

class ZeroPages {
 public:
  ZeroPages() = default;
  // Throws std::bad_alloc.
  explicit ZeroPages(Bytes size);

  std::byte* data() const { return pages_.get(); }

 private:
  struct Unmap {
    size_t size;
    void operator()(std::byte* pages) const;
  };

  std::unique_ptr<std::byte, Unmap> pages_{nullptr, Unmap{0}};
};

}  // namespace pemsim
