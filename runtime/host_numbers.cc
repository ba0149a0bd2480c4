// Data types, and 16-bit floats, for host code.
#include <bit>

#include "acl/acl.h"
#include "isa/numbers.h"

using pemsim::Half;

size_t aclDataTypeSize(aclDataType dataType) {
  switch (dataType) {
    case ACL_INT8:
    case ACL_UINT8:
    case ACL_BOOL:
      return 1;
    case ACL_FLOAT16:
    case ACL_BF16:
    case ACL_INT16:
    case ACL_UINT16:
      return 2;
    case ACL_FLOAT:
    case ACL_INT32:
    case ACL_UINT32:
      return 4;
    case ACL_DOUBLE:
    case ACL_INT64:
    case ACL_UINT64:
    case ACL_COMPLEX64:
      return 8;
    case ACL_COMPLEX128:
      return 16;
    default:
      return 0;
  }
}

float aclFloat16ToFloat(aclFloat16 value) { return static_cast<float>(std::bit_cast<Half>(value)); }
aclFloat16 aclFloatToFloat16(float value) { return std::bit_cast<aclFloat16>(static_cast<Half>(value)); }

// Clang calls these to make a bfloat16_t, and libgcc 12 does not have them. A bfloat16_t is returned in the
// same register as a half.
namespace {

Half ToBfloat16Bits(double value) {
  return std::bit_cast<Half>(pemsim::RoundToFloat<pemsim::Bfloat16>(value, pemsim::Rounding::kNearestEven));
}

}  // namespace

ACL_FUNC_VISIBILITY Half __truncsfbf2(float value) { return ToBfloat16Bits(value); }
ACL_FUNC_VISIBILITY Half __truncdfbf2(double value) { return ToBfloat16Bits(value); }
