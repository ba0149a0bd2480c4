// NumPy's .npy files.
#pragma once

#include <string>

#include "pemsim/aclnn/shape.h"

namespace pemsim {

// Elements in row-major order.
struct HostArray {
  ge::DataType type = ge::DT_UNDEFINED;
  gert::Shape shape;
  std::string bytes;
};

// Such as "float16[8, 2048]".
std::string Describe(ge::DataType type, const gert::Shape& shape);

bool IsNpyName(std::string_view name);

// Throws UserError. Two bytes of no type, which is how ml_dtypes saves it, are bfloat16.
HostArray ParseNpy(std::string_view file);
// Widens what NumPy lacks: bfloat16 to float32, and int4 to int8.
std::string FormatNpy(const HostArray& array);

// The type of a complex number's two parts; any other type itself.
constexpr ge::DataType PartType(ge::DataType type) {
  return type == ge::DT_COMPLEX32    ? ge::DT_FLOAT16
         : type == ge::DT_COMPLEX64  ? ge::DT_FLOAT
         : type == ge::DT_COMPLEX128 ? ge::DT_DOUBLE
                                     : type;
}

HostArray Converted(const HostArray& array, ge::DataType type);

}  // namespace pemsim
