// The buffers that a block has reserved, as its notes tell them.
#pragma once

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
  };

  // Throws KernelFault, listing the plan, if the buffer does not fit.
  void Add(const Chip& chip, const Buffer& buffer);
  void Clear() { buffers_.clear(); }

 private:
  std::vector<Buffer> buffers_;
};

}  // namespace pemsim
