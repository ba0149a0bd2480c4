// A list, an optional input and a list attribute, with a template key and a tiling class. It has no output.
#include "../op_kernel/keys.h"
#include "op_host/tiling_base_class.h"
#include "register/op_def_registry.h"

class Steps : public Ops::Base::TilingBaseClass {
  using TilingBaseClass::TilingBaseClass;

  ge::graphStatus GetShapeAttrsInfo() override {
    const auto* weights = context_->GetAttrs()->GetListInt(0);
    data_.length = context_->GetDynamicInputShape(0, 0)->GetStorageShape().GetShapeSize();
    std::copy_n(weights->GetData(), std::min<size_t>(weights->GetSize(), 4), data_.weights);
    return ge::GRAPH_SUCCESS;
  }
  ge::graphStatus GetPlatformInfo() override { return ge::GRAPH_SUCCESS; }
  bool IsCapable() override { return data_.length < 1000; }
  ge::graphStatus DoOpTiling() override { return context_->SetBlockDim(1); }
  ge::graphStatus DoLibApiTiling() override { return ge::GRAPH_SUCCESS; }
  ge::graphStatus GetWorkspaceSize() override { return ge::GRAPH_SUCCESS; }
  ge::graphStatus PostTiling() override {
    *context_->GetTilingData<AccumulateTiling>() = data_;
    return ge::GRAPH_SUCCESS;
  }
  uint64_t GetTilingKey() const override {
    return GET_TPL_TILING_KEY(context_->GetInputDesc(0)->GetDataType(), context_->GetOptionalInputShape(1) != nullptr);
  }

  AccumulateTiling data_{};
};

namespace ops {

struct Accumulate : OpDef {
  explicit Accumulate(const char* name) : OpDef(name) {
    Input("parts").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32}).FormatList({ge::FORMAT_ND});
    Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_INT32}).FormatList({ge::FORMAT_ND}).Scalar();
    Input("total").DataType({ge::DT_FLOAT, ge::DT_INT32}).FormatList({ge::FORMAT_ND});
    Attr("weights").ListInt();
    AICore().SetTiling([](gert::TilingContext* context) { return Steps(context).DoTiling(); }).AddConfig("ascend910b");
  }
};
OP_ADD(Accumulate);

}  // namespace ops
