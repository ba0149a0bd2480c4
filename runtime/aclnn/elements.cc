// Elements of any real type, as numbers.
#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "pemsim/aclnn/values.h"

namespace pemsim::aclnn {
namespace {

// Calls `action` with a value of the host's type for `type`. Returns false if there is none.
template <class Action>
bool WithHostType(ge::DataType type, const Action& action) {
  const auto when = [&](ge::DataType candidate, auto value) {
    if (type == candidate) action(value);
    return type == candidate;
  };
  return when(ge::DT_FLOAT, float{}) || when(ge::DT_FLOAT16, op::fp16_t{}) ||
         when(ge::DT_BF16, op::bfloat16{}) || when(ge::DT_DOUBLE, double{}) || when(ge::DT_INT8, int8_t{}) ||
         when(ge::DT_INT16, int16_t{}) || when(ge::DT_INT32, int32_t{}) || when(ge::DT_INT64, int64_t{}) ||
         when(ge::DT_UINT8, uint8_t{}) || when(ge::DT_UINT16, uint16_t{}) ||
         when(ge::DT_UINT32, uint32_t{}) || when(ge::DT_UINT64, uint64_t{}) || when(ge::DT_BOOL, uint8_t{});
}

[[noreturn]] void Refuse(ge::DataType type) {
  throw Failure(ACLNN_ERR_PARAM_INVALID,
                fmt::format("converting {} is not supported", ElementTypeOf(type).name));
}

// Narrow integers wrap, as in C.
uint64_t IntegerBits(Number value) {
  if (std::isnan(value)) return 0;
  const Number bounded = std::clamp<Number>(value, INT64_MIN, UINT64_MAX);
  return bounded < 0 ? static_cast<int64_t>(bounded) : static_cast<uint64_t>(bounded);
}

}  // namespace

bool IsRealNumber(ge::DataType type) {
  return type == ge::DT_INT4 || WithHostType(type, [](auto /*value*/) {});
}

Number LoadElement(ge::DataType type, const void* data, int64_t index) {
  const auto* bytes = static_cast<const uint8_t*>(data);
  if (type == ge::DT_INT4) return ((bytes[index / 2] >> (index % 2 * 4) & 15) ^ 8) - 8;
  Number number = 0;
  const auto load = [&](auto value) {
    std::memcpy(static_cast<void*>(&value), bytes + index * sizeof value, sizeof value);
    number = value;
  };
  if (!WithHostType(type, load)) Refuse(type);
  return number;
}

void StoreElement(ge::DataType type, void* data, int64_t index, Number value) {
  auto* bytes = static_cast<uint8_t*>(data);
  if (type == ge::DT_BOOL) value = value != 0;
  if (type == ge::DT_INT4) {
    const int64_t shift = index % 2 * 4;
    bytes[index / 2] = (bytes[index / 2] & ~(15 << shift)) | (IntegerBits(value) & 15) << shift;
    return;
  }
  const auto store = [&]<class T>(T element) {
    if constexpr (std::is_integral_v<T>) {
      element = static_cast<T>(IntegerBits(value));
    } else {
      element = static_cast<T>(value);
    }
    std::memcpy(bytes + index * sizeof element, &element, sizeof element);
  };
  if (!WithHostType(type, store)) Refuse(type);
}

std::string ConvertedElements(std::string_view bytes, int64_t count, ge::DataType from, ge::DataType to) {
  std::string converted(ge::GetSizeInBytes(count, to), '\0');
  for (int64_t i = 0; i < count; ++i)
    StoreElement(to, converted.data(), i, LoadElement(from, bytes.data(), i));
  return converted;
}

}  // namespace pemsim::aclnn
