#include "toolkit/operator/runner/npy.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "pemsim/aclnn/values.h"
#include "sim/finding.h"
#include "support/text.h"

namespace pemsim {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

const std::map<std::string_view, ge::DataType>& TypesByCode() {
  static const std::map<std::string_view, ge::DataType> kTypes = {
      {"f2", ge::DT_FLOAT16}, {"f4", ge::DT_FLOAT},     {"f8", ge::DT_DOUBLE},     {"i1", ge::DT_INT8},
      {"i2", ge::DT_INT16},   {"i4", ge::DT_INT32},     {"i8", ge::DT_INT64},      {"u1", ge::DT_UINT8},
      {"u2", ge::DT_UINT16},  {"u4", ge::DT_UINT32},    {"u8", ge::DT_UINT64},     {"b1", ge::DT_BOOL},
      {"V2", ge::DT_BF16},    {"c8", ge::DT_COMPLEX64}, {"c16", ge::DT_COMPLEX128}};
  return kTypes;
}

// What follows `key` in the header, between `open` and `close`.
std::string_view Field(std::string_view header, std::string_view key, char open, char close) {
  const size_t at = header.find(key);
  const size_t begin = at == std::string_view::npos ? at : header.find(open, at + key.size());
  if (begin == std::string_view::npos) throw UserError(fmt::format("its header has no {}", key));
  return header.substr(begin + 1, header.find(close, begin + 1) - begin - 1);
}

std::string InRowMajorOrder(const HostArray& array) {
  const size_t size = ge::GetSizeByDataType(array.type);
  op::Strides strides;
  op::ToContiguousStrides(array.shape, strides);
  std::string bytes(array.bytes.size(), '\0');
  for (int64_t index = 0; index < array.shape.GetShapeSize(); ++index) {
    int64_t place = 0;
    int64_t rest = index;
    for (size_t i = 0; i < strides.size(); rest /= array.shape[i++])
      place += rest % array.shape[i] * strides[i];
    std::memcpy(&bytes[place * size], &array.bytes[index * size], size);
  }
  return bytes;
}

}  // namespace

std::string Describe(ge::DataType type, const gert::Shape& shape) {
  return ElementTypeOf(type).name + aclnn::Bracketed(shape);
}

bool IsNpyName(std::string_view name) { return Lowercase(name).ends_with(".npy"); }

HostArray ParseNpy(std::string_view file) {
  constexpr size_t kLengthOffset = 8;
  if (!file.starts_with(kMagic) || file.size() < kLengthOffset + 4) throw UserError("it is not a .npy file");
  const size_t length_bytes = file[kMagic.size()] == 1 ? 2 : 4;
  size_t length = 0;
  std::memcpy(&length, &file[kLengthOffset], length_bytes);
  file.remove_prefix(kLengthOffset + length_bytes);
  if (length > file.size()) throw UserError("its header is cut short");
  const std::string_view header = file.substr(0, length);
  const std::string_view code = Field(header, "'descr'", '\'', '\'');
  if (code.empty() || !TypesByCode().contains(code.substr(1)))
    throw UserError(fmt::format("its element type, {}, is not supported", code));
  HostArray array{TypesByCode().at(code.substr(1)), {}, std::string(file.substr(length))};
  for (const std::string_view dim : Split(Field(header, "'shape'", '(', ')'), ',')) {
    if (!Trimmed(dim).empty()) array.shape.AppendDim(std::strtoll(std::string(dim).c_str(), nullptr, 10));
  }
  const int64_t count = array.shape.GetShapeSize();
  if (count < 0 || count > std::ssize(array.bytes) ||
      ge::GetSizeInBytes(count, array.type) != std::ssize(array.bytes)) {
    throw UserError(fmt::format("its header says {}, but it has {} bytes of data",
                                Describe(array.type, array.shape), Grouped(std::ssize(array.bytes))));
  }
  if (code[0] == '>') {
    const int size = ge::GetSizeByDataType(PartType(array.type));
    for (auto number = array.bytes.begin(); number != array.bytes.end(); number += size)
      std::reverse(number, number + size);
  }
  if (Trimmed(Field(header, "'fortran_order'", ':', ',')) == "True") array.bytes = InRowMajorOrder(array);
  return array;
}

std::string FormatNpy(const HostArray& array) {
  constexpr size_t kAlignment = 64;
  if (array.type == ge::DT_BF16 || array.type == ge::DT_INT4)
    return FormatNpy(Converted(array, array.type == ge::DT_BF16 ? ge::DT_FLOAT : ge::DT_INT8));
  const auto code =
      std::ranges::find_if(TypesByCode(), [&](const auto& row) { return row.second == array.type; });
  if (code == TypesByCode().end())
    throw UserError(fmt::format("NumPy has no {}; name a .bin file", ElementTypeOf(array.type).name));
  std::string dims;
  for (const int64_t dim : array.shape) dims += fmt::format("{}, ", dim);
  std::string header =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({})}}", code->first, dims);
  header.append(kAlignment - 1 - (kMagic.size() + 4 + header.size()) % kAlignment, ' ') += '\n';
  return std::string(kMagic) + aclnn::Encoded(ge::DT_UINT16, std::array<size_t, 2>{1, header.size()}) +
         header + array.bytes;
}

HostArray Converted(const HostArray& array, ge::DataType type) {
  if (array.type == type) return array;
  return {type, array.shape,
          aclnn::ConvertedElements(array.bytes, array.shape.GetShapeSize(), array.type, type)};
}

}  // namespace pemsim
