// Macros that define a host tiling struct with accessors. Its bytes are those of the plain struct with the
// same fields. Compiles as C++11.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <string.h>

// An operator project's build learns a struct's fields from their initialisers.
#ifdef __PEMSIM_OPERATOR_HOST__
#include "pemsim/operator/host.h"
#define PEMSIM_TILING_FIELD(Type, name, count) ::pemsim::aclnn::NoteTilingField<Type>(#Type, #name, count)
#define REGISTER_TILING_DATA_CLASS(Operator, Name)                  \
  PEMSIM_AT_LOAD = pemsimOperatorLibrary()->tiling_structs.emplace( \
      #Operator,                                                    \
      [](::pemsim::aclnn::TilingStructs& all) { ::pemsim::aclnn::DescribeTiling<Name>(#Name, all); });
#define PEMSIM_TILING_MEMBERS(Name)                                                                   \
  void SetDataPtr(void* buffer) { ::pemsim::aclnn::BoundTilings().Bind(this, sizeof(Name), buffer); } \
  operator ::optiling::TilingDef&() { return ::optiling::TilingDef::Of(#Name, this, sizeof(Name)); }  \
  ~Name() { ::pemsim::aclnn::BoundTilings().Release(this, sizeof(Name)); }
#else
#define PEMSIM_TILING_MEMBERS(Name)
#define PEMSIM_TILING_FIELD(Type, name, count) ::pemsim::Zero<Type>()
#define REGISTER_TILING_DATA_CLASS(Operator, Name) static_assert(sizeof(Name) > 0, "");
#endif

// A kernel that includes its host's header reads the fields by name.
#ifdef TILING_KEY_VAR
#define PEMSIM_TILING_MEMBER(name) name
#else
#define PEMSIM_TILING_MEMBER(name) name##_
#endif

namespace pemsim {

template <class T>
constexpr T Zero() {
  return T();
}

constexpr size_t PaddedTilingSize(size_t size) { return (size + 7) / 8 * 8; }

inline void SaveTiling(const char* name, const void* tiling, size_t size, void* buffer, size_t capacity) {
  if (buffer != nullptr && capacity >= size) {
    memcpy(buffer, tiling, size);
    if (capacity >= PaddedTilingSize(size))
      memset(static_cast<char*>(buffer) + size, 0, PaddedTilingSize(size) - size);
  } else {
    fprintf(stderr, "pemsim: %s::SaveToBuffer needs a buffer of %zu bytes\n", name, size);
  }
}

}  // namespace pemsim

#ifdef __PEMSIM_OPERATOR_HOST__
namespace optiling {

// A tiling struct of any type. The structs convert to it rather than derive from it, which would add to their
// bytes.
class TilingDef {
 public:
  static TilingDef& Of(const char* name, const void* tiling, size_t size) {
    static thread_local std::map<std::pair<const void*, size_t>, TilingDef> views;
    return views.insert_or_assign({tiling, size}, TilingDef(name, tiling, size)).first->second;
  }

  size_t GetDataSize() const { return pemsim::PaddedTilingSize(size_); }
  void SaveToBuffer(void* buffer, size_t capacity) const {
    pemsim::SaveTiling(name_, tiling_, size_, buffer, capacity);
  }

 private:
  TilingDef(const char* name, const void* tiling, size_t size) : name_(name), tiling_(tiling), size_(size) {}

  const char* name_;
  const void* tiling_;
  size_t size_;
};

}  // namespace optiling
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BEGIN_TILING_DATA_DEF(Name)                                                 \
  class Name {                                                                      \
   public:                                                                          \
    PEMSIM_TILING_MEMBERS(Name)                                                     \
    size_t GetDataSize() const { return ::pemsim::PaddedTilingSize(sizeof(Name)); } \
    void SaveToBuffer(void* buffer, size_t capacity) const {                        \
      ::pemsim::SaveTiling(#Name, this, sizeof(Name), buffer, capacity);            \
    }

#define TILING_DATA_FIELD_DEF(Type, name)                                   \
  Type PEMSIM_TILING_MEMBER(name) = PEMSIM_TILING_FIELD(Type, name, 0);     \
  void set_##name(Type value) { this->PEMSIM_TILING_MEMBER(name) = value; } \
  Type get_##name() const { return PEMSIM_TILING_MEMBER(name); }

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                             \
  Type PEMSIM_TILING_MEMBER(name)[count] = {PEMSIM_TILING_FIELD(Type, name, count)};             \
  void set_##name(const Type* values) {                                                          \
    memmove(this->PEMSIM_TILING_MEMBER(name), values, sizeof(this->PEMSIM_TILING_MEMBER(name))); \
  }                                                                                              \
  Type* get_##name() { return PEMSIM_TILING_MEMBER(name); }

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name = PEMSIM_TILING_FIELD(Type, name, 0);

#define END_TILING_DATA_DEF \
  }                         \
  ;
// NOLINTEND(bugprone-macro-parentheses)
