// Everything that one project's sources register, and the macros that do it.
#pragma once

#include <utility>

#include "op_def.h"
#include "tiling_fields.h"

// What `pemsim op build` embeds of the kernels' sources.
extern "C" __attribute__((weak, visibility("hidden"))) const char pemsim_kernel_sources[];

namespace pemsim::aclnn {

// Each map goes by the operator's type.
struct Library {
  const char* kernel_sources;
  std::map<std::string, std::function<ops::OpDef()>> definitions;
  std::map<std::string, std::map<std::string, std::function<ops::OpAICoreConfig()>>> configs;
  std::map<std::string, HostFunctions> functions;
  // The key may also be "<type>_<tiling key>".
  std::map<std::string, std::function<void(TilingStructs&)>> tiling_structs;
};

}  // namespace pemsim::aclnn

// The library is linked with -Bsymbolic, so each project in a process has its own.
extern "C" inline __attribute__((used, visibility("default"))) pemsim::aclnn::Library*
pemsimOperatorLibrary() {
  static auto* library = new pemsim::aclnn::Library{pemsim_kernel_sources};
  return library;
}

namespace gert {

class OpImplRegisterV2 : public pemsim::aclnn::UnreadSettings<OpImplRegisterV2> {
 public:
  using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
  using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
  using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
  using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
  using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);

  explicit OpImplRegisterV2(const char* type) : functions_(&pemsimOperatorLibrary()->functions[type]) {}

  OpImplRegisterV2& InferShape(InferShapeKernelFunc function) {
    return Set(functions_->infer_shape, function);
  }
  OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function) {
    return Set(functions_->infer_type, function);
  }
  OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t /*capacity*/ = 0) {
    return Set(functions_->tiling, function);
  }
  template <class CompileInfo>
  OpImplRegisterV2& TilingParse(TilingParseFunc function) {
    functions_->make_compile_info = [] { return std::make_shared<CompileInfo>(); };
    return Set(functions_->parse, function);
  }
  OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs) {
    functions_->read_inputs.insert(functions_->read_inputs.end(), inputs);
    return *this;
  }
  OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                               std::initializer_list<int32_t> /*placements*/ = {}) {
    return InputsDataDependency(inputs);
  }
  OpImplRegisterV2& InferOutDataTypeSameWithFirstInput() {
    return InferDataType([](InferDataTypeContext* context) {
      for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i)
        context->SetOutputDataType(i, context->GetInputDataType(0));
      return ge::GRAPH_SUCCESS;
    });
  }
  template <class T = int64_t>
  OpImplRegisterV2& PrivateAttr(const char* name, T value = {}) {
    ops::OpAttrDef attribute(name);
    if constexpr (std::is_integral_v<T>) {
      attribute.Int(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      attribute.Float(value);
    } else if constexpr (std::is_pointer_v<T>) {
      attribute.String(value);
    } else {
      attribute.ListInt(value);
    }
    functions_->private_attributes.emplace_back(attribute.type, *attribute.default_value);
    return *this;
  }
  OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t> /*outputs*/) { return *this; }
  OpImplRegisterV2& HostInputs(std::initializer_list<int32_t> inputs) { return InputsDataDependency(inputs); }

 private:
  template <class Field, class Function>
  OpImplRegisterV2& Set(Field& field, Function function) {
    field = function;
    return *this;
  }

  pemsim::aclnn::HostFunctions* functions_;
};

enum TilingPlacement : int32_t { TILING_ON_HOST, TILING_ON_AICPU };

}  // namespace gert

#define PEMSIM_JOIN_NOW(a, b) a##b
#define PEMSIM_JOIN(a, b) PEMSIM_JOIN_NOW(a, b)
#define PEMSIM_AT_LOAD [[maybe_unused]] static const auto PEMSIM_JOIN(pemsim_registration_, __COUNTER__)

#define OP_ADD(Type, ...) \
  PEMSIM_AT_LOAD =        \
      pemsimOperatorLibrary()->definitions.emplace(#Type, [] { return ::ops::OpDef(Type(#Type)); })
#define REGISTER_OP_AICORE_CONFIG(Type, soc, ...) \
  PEMSIM_AT_LOAD = pemsimOperatorLibrary()->configs[#Type].emplace(#soc, __VA_ARGS__)
#define IMPL_OP(Type) PEMSIM_AT_LOAD = ::gert::OpImplRegisterV2(#Type)
#define IMPL_OP_OPTILING(Type) IMPL_OP(Type)
#define IMPL_OP_INFERSHAPE(Type) IMPL_OP(Type)
// Tiling always runs on the host.
#define DEVICE_IMPL_OP_OPTILING(Type) IMPL_OP(Type)
