// gert::Shape, and the names of shapes, types and formats.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "graph/types.h"

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(const std::initializer_list<int64_t>& dims) {  // NOLINT(google-explicit-constructor)
    for (const int64_t dim : dims) AppendDim(dim);
  }

  bool operator==(const Shape& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }
  bool operator!=(const Shape& other) const { return !(*this == other); }
  const int64_t& operator[](size_t index) const { return dims_[index]; }
  int64_t& operator[](size_t index) { return dims_[index]; }

  // 1 for a scalar, and kInvalidDimValue if the product overflows.
  int64_t GetShapeSize() const {
    int64_t size = 1;
    for (const int64_t dim : *this) {
      if (__builtin_mul_overflow(size, dim, &size)) return kInvalidDimValue;
    }
    return size;
  }

  bool IsScalar() const { return count_ == 0; }
  void SetScalar() { count_ = 0; }
  size_t GetDimNum() const { return count_; }
  void SetDimNum(size_t count) { count_ = std::min(count, kMaxDimNum); }
  int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : kInvalidDimValue; }

  // Extends the shape if it does not have that dimension yet.
  void SetDim(size_t index, int64_t value) {
    if (index >= kMaxDimNum) return;
    dims_[index] = value;
    count_ = std::max(count_, index + 1);
  }

  Shape& AppendDim(int64_t value) {
    SetDim(count_, value);
    return *this;
  }

  const int64_t* begin() const { return dims_; }
  const int64_t* end() const { return dims_ + count_; }

 private:
  size_t count_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};

}  // namespace gert

namespace ge {

class AscendString {
 public:
  AscendString() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  AscendString(const char* text) : text_(text == nullptr ? "" : text) {}

  const char* GetString() const { return text_.c_str(); }
  size_t GetLength() const { return text_.size(); }
  bool operator==(const AscendString& other) const { return text_ == other.text_; }
  bool operator!=(const AscendString& other) const { return text_ != other.text_; }
  bool operator<(const AscendString& other) const { return text_ < other.text_; }

 private:
  std::string text_;
};

inline const char* GetFormatName(Format format) { return pemsim::FormatName(format); }

struct TypeUtils {
  static std::string DataTypeToSerialString(DataType type) { return pemsim::ElementTypeOf(type).constant; }
  static AscendString DataTypeToAscendString(DataType type) { return pemsim::ElementTypeOf(type).constant; }
  static std::string FormatToSerialString(Format format) { return pemsim::FormatName(format); }
  static AscendString FormatToAscendString(Format format) { return pemsim::FormatName(format); }

  static bool GetDataTypeLength(DataType type, uint32_t& length) {
    const int size = GetSizeByDataType(type);
    if (size > 0) length = size;
    return size > 0;
  }
};

}  // namespace ge

namespace pemsim::aclnn {

// Such as "[8, 2048]".
template <class Numbers>
std::string Bracketed(const Numbers& numbers) {
  std::string text;
  for (const auto number : numbers) text += (text.empty() ? "" : ", ") + std::to_string(number);
  return "[" + text + "]";
}

template <class Numbers>
gert::Shape ShapeOf(const Numbers& dims) {
  gert::Shape shape;
  for (const int64_t dim : dims) shape.AppendDim(dim);
  return shape;
}

// By NumPy's rule. Returns false if the two do not go together. `result` may be one of them.
inline bool Broadcast(const gert::Shape& a, const gert::Shape& b, gert::Shape& result) {
  const bool a_is_longer = a.GetDimNum() > b.GetDimNum();
  gert::Shape longer = a_is_longer ? a : b;
  const gert::Shape& shorter = a_is_longer ? b : a;
  size_t axis = longer.GetDimNum() - shorter.GetDimNum();
  for (const int64_t dim : shorter) {
    int64_t& joint = longer[axis++];
    if (joint != 1 && dim != 1 && joint != dim) return false;
    if (joint == 1) joint = dim;
  }
  result = longer;
  return true;
}

}  // namespace pemsim::aclnn
