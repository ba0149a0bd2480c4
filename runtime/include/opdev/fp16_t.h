// The host's IEEE half.
#pragma once

#include "acl/acl_base.h"
#include "pemsim/narrow_float.h"

namespace pemsim {

struct HalfFormat {
  static uint16_t Narrow(float value) { return aclFloatToFloat16(value); }
  static float Widen(uint16_t bits) { return aclFloat16ToFloat(bits); }
};

}  // namespace pemsim

namespace op {

using fp16_t = pemsim::NarrowFloat<pemsim::HalfFormat>;

}  // namespace op
