// z = scale * x + y, for float16 and float32 tensors of any shape: the definition and the tiling.
#include "log/log.h"
#include "register/op_def_registry.h"
#include "scale_shift_tiling.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {

constexpr uint32_t kTileBytes = 16384;
constexpr uint64_t kWholeTiles = 1;
constexpr uint64_t kRaggedEnd = 2;

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  OP_CHECK_IF(context->GetInputShape(1)->GetStorageShape() != shape, OP_LOGE(context, "x and y differ in shape"),
              return ge::GRAPH_FAILED);
  const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  const uint32_t length = shape.GetShapeSize();
  const uint32_t tile_length = kTileBytes / ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
  const uint32_t block_length = Ops::Base::CeilAlign(Ops::Base::CeilDiv(length, cores), tile_length);

  ScaleShiftTiling tiling;
  tiling.set_length(length);
  tiling.set_block_length(block_length);
  tiling.set_tile_length(tile_length);
  tiling.set_scale(*context->GetAttrs()->GetFloat(0));
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(Ops::Base::CeilDiv(length, block_length));
  context->SetTilingKey(length % tile_length == 0 ? kWholeTiles : kRaggedEnd);
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

class ScaleShift : public OpDef {
 public:
  explicit ScaleShift(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
    Input("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
    Output("z").Follow("x");
    Attr("scale").AttrType(OPTIONAL).Float(1);
    AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
  }
};

OP_ADD(ScaleShift);

}  // namespace ops
