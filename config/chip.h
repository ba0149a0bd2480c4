// A validated chip description.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include "config/architecture.h"
#include "sim/names.h"
#include "sim/units.h"

namespace pemsim {

struct Chip {
  std::string name;

#define KEY(member, Type, ...) Type member{};
#include "config/keys.def"
#undef KEY

  // It follows from the preset's name. The search is slow, so units keep the answer.
  const Architecture& architecture() const { return *ArchitectureOf(name); }

  int64_t Cores(CoreKind kind) const {
    return ai_cores * (kind == CoreKind::kCube ? cubes_per_ai_core : vectors_per_ai_core);
  }

  Bytes SizeOf(Space space) const {
    return std::array{hbm_size, ub_size,  l1_size,   l0a_size,
                      l0b_size, l0c_size, bias_size, fixpipe_buffer_size}[Index(space)];
  }

  Bytes UsableSizeOf(Space space) const {
    return SizeOf(space) - (space == Space::kUb ? ub_reserved_size : Bytes());
  }

  // What long contiguous transfers sustain, in GB/s.
  double L2ReadGbps() const { return l2_gbps * l2_read_efficiency; }
  double HbmReadGbps() const { return hbm_gbps * hbm_read_efficiency; }
  double HbmWriteGbps() const { return hbm_gbps * hbm_write_efficiency; }

  Cycles FromNanoseconds(double time) const {
    return Cycles(std::llround(time * static_cast<double>(frequency_mhz) / 1e3));
  }
  double Microseconds(Cycles time) const {
    return static_cast<double>(time.count()) / static_cast<double>(frequency_mhz);
  }
  double BytesPerCycle(double gigabytes_per_second) const {
    return gigabytes_per_second * 1e3 / static_cast<double>(frequency_mhz);
  }
};

}  // namespace pemsim
