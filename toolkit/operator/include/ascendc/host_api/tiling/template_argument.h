// Template tiling keys. The host packs a kernel's template arguments into the key. The build reads the same
// declarations from the kernel's source, and instantiates the kernel for that key alone.
#pragma once

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
#define ASCENDC_TPL_INPUT(index) (1000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (2000 + (index))

// The numbers of KernelMetaType.
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 2
#define ASCENDC_TPL_MIX_AIC_1_0 3
#define ASCENDC_TPL_MIX_AIC_1_1 4
#define ASCENDC_TPL_MIX_AIC_1_2 5
#define ASCENDC_TPL_AICORE 6
#define ASCENDC_TPL_VECTORCORE 7
#define ASCENDC_TPL_MIX_AICORE 8
#define ASCENDC_TPL_MIX_VECTOR_CORE 9

#define ASCENDC_TPL_DTYPE_DECL(name, ...) PEMSIM_TPL(kPlain, name, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) PEMSIM_TPL(kPlain, name, 8, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) PEMSIM_TPL(kPlain, name, 1, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) PEMSIM_TPL(kType, name, 8, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) PEMSIM_TPL(kInteger, name, bits, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) PEMSIM_TPL(kKernelType, name, 8, __VA_ARGS__)

#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_UINT_SEL(name, ...) ASCENDC_TPL_UINT_DECL(name, 0, __VA_ARGS__)
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(type) PEMSIM_TPL(kKernelType, pemsim_kernel_type, 0, type)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) PEMSIM_TPL(kNotAnArgument, pemsim_deterministic, 0, 0)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) PEMSIM_TPL(kNotAnArgument, pemsim_tiling_struct, 0, 0)

#include "graph/c_types.h"

#if defined(__PEMSIM_SURVEY__)
#define PEMSIM_TPL(...) __pemsim_parameter(__VA_ARGS__)
#define ASCENDC_TPL_ARGS_DECL(type, ...) __pemsim_declared(__VA_ARGS__)
#define ASCENDC_TPL_ARGS_SEL(...) __pemsim_selected(__VA_ARGS__)
#define ASCENDC_TPL_SEL(...) __VA_ARGS__
#elif defined(__PEMSIM_DEVICE__)
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#else
#include <cstdio>

#include "pemsim/aclnn/shape.h"
#include "pemsim/operator/template_key.h"

namespace pemsim::aclnn {

// Any number or enumerator.
struct TemplateValue {
  template <class T>
  TemplateValue(T given) : value(static_cast<uint64_t>(given)) {}  // NOLINT(google-explicit-constructor)
  explicit operator uint64_t() const { return value; }

  uint64_t value;
};

inline TemplateParameter MakeTemplateParameter(TemplateParameter::Kind kind, const char* name, uint64_t bits,
                                               const std::vector<TemplateValue>& values) {
  const std::vector<uint64_t> numbers(values.begin(), values.end());
  return {kind, name, bits, kind == TemplateParameter::Kind::kInteger ? ListedValues(numbers) : numbers};
}

// All ones if the declaration does not allow the arguments.
inline uint64_t TemplateKeyOf(const TemplateParameters& declared, const std::vector<TemplateValue>& values) {
  const std::vector<uint64_t> arguments(values.begin(), values.end());
  if (arguments.size() == declared.size() && Selects(declared, declared, arguments))
    return EncodeTemplateKey(declared, arguments);
  std::fprintf(stderr, "pemsim: ASCENDC_TPL_ARGS_DECL does not allow the template arguments %s\n",
               Bracketed(arguments).c_str());
  return UINT64_MAX;
}

}  // namespace pemsim::aclnn

#define PEMSIM_TPL(kind, name, bits, ...)                                                             \
  ::pemsim::aclnn::MakeTemplateParameter(::pemsim::aclnn::TemplateParameter::Kind::kind, #name, bits, \
                                         {__VA_ARGS__})
#define ASCENDC_TPL_ARGS_DECL(type, ...) \
  static const ::pemsim::aclnn::TemplateParameters g_tilingDeclareParams { __VA_ARGS__ }
// Only the kernel's build reads the selections.
#define ASCENDC_TPL_SEL(...)
#define GET_TPL_TILING_KEY(...) ::pemsim::aclnn::TemplateKeyOf(g_tilingDeclareParams, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
#endif
