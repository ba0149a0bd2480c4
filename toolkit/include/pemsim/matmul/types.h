// The template arguments of a Matmul object, and what follows from them.
#pragma once

#include "../ascendc/tensor.h"
#include "config.h"
#include "l1_plan.h"
#include "modules.h"

enum class CubeFormat : uint8_t { PEMSIM_CUBE_FORMATS };
enum class LayoutMode : uint8_t { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };

// A field that is not positive is taken from the tiling that Init is given.
struct MatmulApiStaticTiling : AscendC::tiling::TCubeTiling {
  MatmulConfig cfg = CFG_NORM;
};

namespace AscendC {

using ::CubeFormat, ::LayoutMode, ::MatmulApiStaticTiling;

template <TPosition POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
  using T = TYPE;
  static constexpr TPosition pos = POSITION;
  static constexpr CubeFormat format = FORMAT;
  static constexpr bool isTrans = ISTRANS;
  static constexpr LayoutMode layout = LAYOUT;
  static constexpr bool ibShare = IBSHARE;
  static constexpr TPosition srcPos = SRCPOS;
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LAYOUT, IBSHARE> {
  static constexpr TPosition indexPosition = INDEX_POSITION;
};

// A base block of C. `row` and `col` count blocks, and the others elements.
struct MatrixOffset {
  int32_t offset, row, col, height, width;
};

// The type that sums have in L0C.
template <class T>
struct GetMmDstType {
  using Type = float;
};
template <>
struct GetMmDstType<int8_t> {
  using Type = int32_t;
};
template <>
struct GetMmDstType<int4b_t> : GetMmDstType<int8_t> {};
template <class T>
using GetDstType = GetMmDstType<T>;

struct DataCopyOutParams {
  uint16_t cBurstNum = 0;
  uint16_t burstLen = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  uint16_t oriNSize = 0;
  bool enUnitFlag = false;
  uint64_t quantScalar = 0;
  uint64_t cbufWorkspaceAddr = 0;
};

using MatmulCopyOut = void (*)(const void* gm, const LocalTensor<int8_t>& co1, const void* params,
                               uint64_t tilingPtr, uint64_t dataPtr);
using MatmulCopyIn = void (*)(const LocalTensor<int8_t>& l1, const void* gm, int row, int col, int rows,
                              int columns, uint64_t tilingPtr, uint64_t dataPtr);

template <MatmulCopyOut DataCopyOut = nullptr, MatmulCopyIn CopyA1 = nullptr, MatmulCopyIn CopyB1 = nullptr>
struct MatmulCallBackFunc {
  static constexpr MatmulCopyOut kCopyOut = DataCopyOut;
  static constexpr MatmulCopyIn kCopyA = CopyA1;
  static constexpr MatmulCopyIn kCopyB = CopyB1;
};

namespace Impl {

constexpr int32_t L1_SIZE = 512 * 1024;
constexpr int32_t L0_SIZE = 64 * 1024;
constexpr int32_t L0C_SIZE = 128 * 1024;
constexpr int32_t QUEUE_DEPTH = 1;

namespace Detail {

// A policy says which base blocks of C are computed.
template <const auto& MM_CFG, class... Types>
struct MatmulPolicy {
  static constexpr bool Computes(int32_t /*row*/, int32_t /*column*/) { return true; }
};
template <const auto& MM_CFG, class... Types>
struct TrianUpperMatmulPolicy {
  static constexpr bool Computes(int32_t row, int32_t column) { return row <= column; }
};
template <const auto& MM_CFG, class... Types>
struct TrianLowerMatmulPolicy {
  static constexpr bool Computes(int32_t row, int32_t column) { return row >= column; }
};
template <const auto& MM_CFG, class... Types>
struct NBuffer33MatmulPolicy : MatmulPolicy<MM_CFG> {};

}  // namespace Detail
}  // namespace Impl
}  // namespace AscendC

#define MATMUL_POLICY_DEFAULT_OF(DEFAULT) \
  template <const auto&, class...>        \
  class MATMUL_POLICY = AscendC::Impl::Detail::DEFAULT

namespace pemsim::mm {

using AscendC::GlobalTensor, AscendC::LocalTensor;

template <bool kFirst, class First, class Second>
struct Choose : Same<First> {};
template <class First, class Second>
struct Choose<false, First, Second> : Same<Second> {};

template <class T>
constexpr int32_t kBits = BytesOf<T>(8);

template <class Type, class = void>
constexpr bool kIsSparse = false;
template <class Type>
constexpr bool kIsSparse<Type, decltype(void(Type::indexPosition))> = true;

constexpr MatmulApiStaticTiling StaticTilingOf(const MatmulApiStaticTiling& tiling) { return tiling; }
constexpr MatmulApiStaticTiling StaticTilingOf(const MatmulConfig& config) { return {{}, config}; }

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE, const auto& MM_CFG, class MM_CB,
          class POLICY>
struct Traits {
  using A = A_TYPE;
  using B = B_TYPE;
  using C = C_TYPE;
  using Bias = BIAS_TYPE;
  using Callbacks = MM_CB;
  using Policy = POLICY;
  using Input = typename A::T;
  using Output = typename C::T;
  using Sum = typename AscendC::GetMmDstType<Input>::Type;

  static constexpr MatmulApiStaticTiling kStatic = StaticTilingOf(MM_CFG);
  static constexpr MatmulConfig kConfig = kStatic.cfg;
  static constexpr bool kLoadsSteps = kConfig.doMultiDataLoad || kConfig.doSpecialMDL;
  static constexpr bool kQuantizes =
      sizeof(Output) == 1 || (__is_same(Sum, int32_t) && __is_same(Output, half));

  static_assert(!kHasCustomModules<Policy>, "Matmul: a policy with modules of its own is not supported");
  static_assert(__is_same(Input, typename B::T), "Matmul: A and B must have the same type on Atlas A2");
  static_assert(A::format == CubeFormat::ND || A::format == CubeFormat::NZ || A::format == CubeFormat::VECTOR,
                "Matmul: the format of A must be ND, NZ or VECTOR");
  static_assert(B::format == CubeFormat::ND || B::format == CubeFormat::NZ,
                "Matmul: the format of B must be ND or NZ");
  static_assert(C::format == CubeFormat::ND || C::format == CubeFormat::NZ ||
                    C::format == CubeFormat::ND_ALIGN,
                "Matmul: the format of C must be ND, NZ or ND_ALIGN");
  static_assert(!kConfig.intraBlockPartSum && !kConfig.enableRelu && !kConfig.isCO1Shared,
                "Matmul: intraBlockPartSum, enableRelu and isCO1Shared are not for Atlas A2");
};

}  // namespace pemsim::mm

namespace AscendC {

// It runs in the compiler, so it plans for the buffers of Atlas A2 rather than those of the active config.
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& mmCFG,
                                                   int32_t l1Size = Impl::L1_SIZE) {
  namespace mm = pemsim::mm;
  constexpr int32_t kBits = mm::kBits<typename A_TYPE::T>;
  MatmulApiStaticTiling tiling = mm::StaticTilingOf(mmCFG);
  if (mmCFG.basicM == 0 || mmCFG.basicN == 0 || mmCFG.basicK == 0) return tiling;
  tiling.baseM = static_cast<int32_t>(mmCFG.basicM);
  tiling.baseN = static_cast<int32_t>(mmCFG.basicN);
  tiling.baseK = static_cast<int32_t>(mmCFG.basicK);
  tiling.dbL0A = 2 * mm::BlockBytes(tiling.baseM, tiling.baseK, kBits) <= Impl::L0_SIZE ? 2 : 1;
  tiling.dbL0B = 2 * mm::BlockBytes(tiling.baseN, tiling.baseK, kBits) <= Impl::L0_SIZE ? 2 : 1;
  tiling.dbL0C = 2 * tiling.baseM * tiling.baseN * 4 <= Impl::L0C_SIZE ? 2 : 1;
  if (mmCFG.singleCoreM == 0 || mmCFG.singleCoreN == 0 || mmCFG.singleCoreK == 0) return tiling;
  tiling.singleCoreM = static_cast<int32_t>(mmCFG.singleCoreM);
  tiling.singleCoreN = static_cast<int32_t>(mmCFG.singleCoreN);
  tiling.singleCoreK = static_cast<int32_t>(mmCFG.singleCoreK);
  tiling.isBias = mmCFG.enableSetBias ? 1 : 0;
  mm::PlanL1(tiling, kBits, l1Size - (mm::kBiasBytes + mm::kScaleBytes) * tiling.baseN);
  return tiling;
}

}  // namespace AscendC

using AscendC::GetMatmulApiTiling;
