// The vendor's matmul operators start from a tiling that an unpublished library makes. This one comes from
// MultiCoreMatmulTiling. The structs are those of the operators' own op_cache_tiling.h, which comes first.
#pragma once

#include "host.h"
#include "tiling/tiling_api.h"

namespace optiling {

bool GenTiling(const std::string& /*type*/, const BatchmatmulCompileParas& /*options*/,
               BatchmatmulRunParas& run, CacheTilingData& tiling, gert::TilingContext* context) {
  using matmul_tiling::CubeFormat, matmul_tiling::DataType, matmul_tiling::TPosition;
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const auto input = static_cast<DataType>(run.dtype_a);
  const bool is_integer = input == DataType::DT_INT8 || input == DataType::DT_INT4;
  const DataType sum = is_integer ? DataType::DT_INT32 : DataType::DT_FLOAT;
  const int64_t cores = platform.GetCoreNumAic();
  tiling.batch_dim = std::clamp<int64_t>(run.batch, 1, cores);

  matmul_tiling::MultiCoreMatmulTiling planner(platform);
  planner.SetAType(TPosition::GM, CubeFormat::ND, input, run.trans_a_flag);
  planner.SetBType(TPosition::GM, CubeFormat::ND, input, run.trans_b_flag);
  planner.SetCType(TPosition::GM, CubeFormat::ND, sum);
  planner.SetBiasType(TPosition::GM, CubeFormat::ND, sum);
  planner.EnableBias(run.bias_flag);
  planner.SetShape(run.ori_shape_m, run.ori_shape_n, run.ori_shape_k);
  planner.SetOrgShape(run.ori_shape_m, run.ori_shape_n, run.ori_shape_k);
  planner.SetDim(cores / tiling.batch_dim);
  AscendC::tiling::TCubeTiling plan;
  int32_t used = 0, along_m = 0, along_n = 0;
  if (planner.GetTiling(plan) != 0 || planner.GetCoreNum(used, along_m, along_n) != 0) return false;

  // Lengths count fractals.
  const int64_t k_unit = is_integer ? 32 : 16;
  tiling.m_dim = along_m;
  tiling.n_dim = along_n;
  tiling.k_dim = 1;
  tiling.m_l0 = (plan.baseM + 15) / 16;
  tiling.n_l0 = (plan.baseN + 15) / 16;
  tiling.k_l0 = std::max<int64_t>(plan.baseK / k_unit, 1);
  tiling.m_al1 = plan.stepM;
  tiling.n_bl1 = plan.stepN;
  tiling.kal1_16 = plan.stepKa * tiling.k_l0;
  tiling.kbl1_16 = plan.stepKb * tiling.k_l0;
  tiling.db_al1 = plan.depthA1 >= 2 * plan.stepM * plan.stepKa ? 2 : 1;
  tiling.db_bl1 = plan.depthB1 >= 2 * plan.stepN * plan.stepKb ? 2 : 1;
  tiling.db_l0c = plan.dbL0C;
  tiling.tiling_id = 0;
  return true;
}

}  // namespace optiling
