// The on-chip buffers of one core. Like a chip's, they keep their contents from launch to launch.
#pragma once

#include <array>
#include <string_view>

#include "config/chip.h"
#include "memory/host_pages.h"
#include "sim/footprint.h"

namespace pemsim {

class LocalBuffers {
 public:
  LocalBuffers(const Chip& chip, CoreKind kind);
  LocalBuffers(const LocalBuffers& other);
  LocalBuffers& operator=(const LocalBuffers&) = delete;

  // Null and 0 for a space that this kind of core lacks.
  std::byte* data(Space space) const { return data_[Index(space)]; }
  Bytes size(Space space) const { return sizes_[Index(space)]; }

  // Throws KernelFault, saying what `who` did wrong, unless all of `access` is inside its buffer.
  void Check(const Access& access, std::string_view who) const {
    const Address end = Address() + size(access.space);
    if (access.base > end || access.Span() > end - access.base) ThrowOutside(access, who);
  }

 private:
  [[noreturn]] void ThrowOutside(const Access& access, std::string_view who) const;

  Bytes reserved_ub_;
  HostPages pages_;
  std::array<std::byte*, kSpaceCount> data_{};
  std::array<Bytes, kSpaceCount> sizes_{};
};

}  // namespace pemsim
