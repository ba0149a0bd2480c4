// Lists the fields of a BEGIN_TILING_DATA_DEF struct, from which the kernel's plain struct is written. Each
// field's initialiser notes it, so constructing one struct is enough.
#pragma once

#include <cstring>
#include <map>
#include <string>
#include <type_traits>
#include <vector>

namespace pemsim::aclnn {

struct TilingStruct {
  std::string name;
  std::string fields;  // As C++ declarations.
};

// A struct comes after those that it holds.
using TilingStructs = std::vector<TilingStruct>;

// After SetDataPtr a struct is meant to live in that buffer. Here it is copied there when it is destroyed, or
// when the tiling function returns.
class TilingBindings {
 public:
  void Bind(const void* tiling, size_t size, void* buffer) { buffers_[{tiling, size}] = buffer; }

  void Release(const void* tiling, size_t size) {
    const auto bound = buffers_.extract({tiling, size});
    if (bound && bound.mapped() != nullptr) std::memmove(bound.mapped(), tiling, size);
  }

  void ReleaseAll() {
    while (!buffers_.empty()) Release(buffers_.begin()->first.first, buffers_.begin()->first.second);
  }

 private:
  std::map<std::pair<const void*, size_t>, void*> buffers_;
};

// This thread's.
TilingBindings& BoundTilings();

struct FieldRecorder {
  TilingStructs& finished;
  std::string fields;
};

inline thread_local FieldRecorder* field_recorder = nullptr;

// Returns the type's name in a kernel. The library's own structs note no fields: kernels have them already.
template <class T>
std::string DescribeTiling(const std::string& spelling, TilingStructs& structs) {
  if constexpr (std::is_enum_v<T>) {
    return DescribeTiling<std::underlying_type_t<T>>(spelling, structs);
  } else if constexpr (std::is_same_v<T, bool> || std::is_floating_point_v<T>) {
    return sizeof(T) == 1 ? "bool" : sizeof(T) == 4 ? "float" : "double";
  } else if constexpr (std::is_integral_v<T>) {
    return (std::is_signed_v<T> ? "int" : "uint") + std::to_string(8 * sizeof(T)) + "_t";
  } else {
    std::string name = spelling.substr(spelling.rfind(':') + 1);
    FieldRecorder recorder{structs};
    FieldRecorder* const outer = field_recorder;
    field_recorder = &recorder;
    [[maybe_unused]] const T probe{};
    field_recorder = outer;
    if (!recorder.fields.empty() || std::is_empty_v<T>) structs.push_back({name, recorder.fields});
    return name;
  }
}

// Returns the field's first value. `count` is 0 unless it is an array.
template <class T>
T NoteTilingField(const char* type, const char* name, size_t count) {
  FieldRecorder* const recorder = field_recorder;
  if (recorder == nullptr) return T();
  recorder->fields += DescribeTiling<T>(type, recorder->finished) + " " + name +
                      (count == 0 ? "" : "[" + std::to_string(count) + "]") + "; ";
  field_recorder = nullptr;
  const T value{};
  field_recorder = recorder;
  return value;
}

}  // namespace pemsim::aclnn
