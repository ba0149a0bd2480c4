// The buffers that a block has reserved, as its notes tell them.
#pragma once

#include <optional>
#include <vector>

#include "config/chip.h"
#include "sim/names.h"

namespace pemsim {

class BufferPlan {
 public:
  struct Buffer {
    Space space;
    Address address;
    Bytes size;
    int64_t count;  // Of equal buffers, one after another.
    Site site;

    Address End() const { return address + size * count; }
  };

  explicit BufferPlan(const Chip& chip) : chip_(chip) {}

  // A buffer that does not fit is reported only by Check(), so that the list has those after it too.
  void Add(const Buffer& buffer);
  void Clear() { buffers_.clear(); }

  // Throws KernelFault, listing the plan, if it does not fit.
  void Check() const {
    if (first_misfit_) ThrowOverflow();
  }

 private:
  [[noreturn]] void ThrowOverflow() const;

  const Chip& chip_;
  std::vector<Buffer> buffers_;
  std::optional<Buffer> first_misfit_;
};

}  // namespace pemsim
