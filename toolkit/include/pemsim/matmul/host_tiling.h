// The host's Matmul tiling classes. A call that fails prints why and returns -1. Compiles as C++11.
#pragma once

#include "host_planner.h"

namespace matmul_tiling {

class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase() : MatmulApiTilingBase(*platform_ascendc::PlatformAscendCManager::GetInstance()) {}

  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& ascendcPlatform) {
    using platform_ascendc::CoreMemType;
    const auto size = [&](CoreMemType type) -> int64_t {
      uint64_t bytes = 0;
      ascendcPlatform.GetCoreMemSize(type, bytes);
      return static_cast<int64_t>(bytes);
    };
    request_.l1_bytes = size(CoreMemType::L1);
    request_.l0a_bytes = size(CoreMemType::L0_A);
    request_.l0b_bytes = size(CoreMemType::L0_B);
    request_.l0c_bytes = size(CoreMemType::L0_C);
    request_.ub_bytes = size(CoreMemType::UB);
    request_.bias_bytes = size(CoreMemType::BT);
    request_.c.bits = 32;
  }

  explicit MatmulApiTilingBase(const PlatformInfo& platform) : MatmulApiTilingBase() {
    request_.l1_bytes = static_cast<int64_t>(platform.l1Size);
    request_.l0a_bytes = static_cast<int64_t>(platform.l0ASize);
    request_.l0b_bytes = static_cast<int64_t>(platform.l0BSize);
    request_.l0c_bytes = static_cast<int64_t>(platform.l0CSize);
    request_.ub_bytes = static_cast<int64_t>(platform.ubSize);
  }

  int32_t SetAType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false) {
    return Describe(request_.a, pos, type, dataType, isTrans);
  }
  int32_t SetBType(TPosition pos, CubeFormat type, DataType dataType, bool isTrans = false) {
    return Describe(request_.b, pos, type, dataType, isTrans);
  }
  int32_t SetCType(TPosition pos, CubeFormat type, DataType dataType) {
    return Describe(request_.c, pos, type, dataType, false);
  }
  // Room is kept for the widest bias, so its type is only checked.
  int32_t SetBiasType(TPosition pos, CubeFormat type, DataType dataType) {
    pemsim::mm::MatrixSpec bias;
    return Describe(bias, pos, type, dataType, false);
  }

  int32_t SetShape(int32_t m, int32_t n, int32_t k) { return Set(&Axis::length, m, n, k); }
  int32_t SetOrgShape(int32_t orgM, int32_t orgN, int32_t orgK) {
    return SetOrgShape(orgM, orgN, orgK, orgK);
  }
  int32_t SetOrgShape(int32_t orgM, int32_t orgN, int32_t orgKa, int32_t orgKb) {
    if (orgM <= 0 || orgN <= 0 || orgKa <= 0 || orgKb <= 0) return Fail("SetOrgShape takes positive lengths");
    given_.M = orgM;
    given_.N = orgN;
    given_.Ka = orgKa;
    given_.Kb = orgKb;
    return 0;
  }

  int32_t EnableBias(bool isBias = false) {
    given_.isBias = isBias ? 1 : 0;
    return 0;
  }
  int32_t SetBias(bool isBias = false) { return EnableBias(isBias); }

  int32_t SetFixSplit(int32_t baseM = -1, int32_t baseN = -1, int32_t baseK = -1) {
    if (baseM == 0 || baseN == 0 || baseK == 0) return Fail("SetFixSplit takes positive lengths, or -1");
    return Set(&Axis::base, baseM, baseN, baseK);
  }
  int32_t SetSplitRange(int32_t maxBaseM = -1, int32_t maxBaseN = -1, int32_t maxBaseK = -1,
                        int32_t minBaseM = -1, int32_t minBaseN = -1, int32_t minBaseK = -1) {
    Set(&Axis::base_most, maxBaseM, maxBaseN, maxBaseK);
    return Set(&Axis::base_least, minBaseM, minBaseN, minBaseK);
  }

  int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1,
                         int32_t btSize = -1) {
    if (l1Size < -1 || l0CSize < -1 || ubSize < -1 || btSize < -1)
      return Fail("SetBufferSpace takes sizes, or -1");
    if (l1Size != -1) request_.l1_bytes = l1Size;
    if (l0CSize != -1) request_.l0c_bytes = l0CSize;
    if (ubSize != -1) request_.ub_bytes = ubSize;
    if (btSize != -1) request_.bias_bytes = btSize;
    return 0;
  }

  int32_t SetTraverse(MatrixTraverse traverse) {
    request_.traverse = traverse;
    return 0;
  }
  int32_t SetDequantType(DequantType dequantType) {
    request_.scales_columns = dequantType == DequantType::TENSOR;
    return 0;
  }

  // One tiling suits every template and schedule, so only the order is read.
  void SetMatmulConfigParams(const MatmulConfigParams& params) {
    if (params.traverse != MatrixTraverse::NOSET) SetTraverse(params.traverse);
  }
  void SetMatmulConfigParams(int32_t mmConfigType = 1, bool enableL1CacheUB = false,
                             ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse traverse = MatrixTraverse::NOSET, bool enVecND2NZ = false) {
    SetMatmulConfigParams(
        MatmulConfigParams(mmConfigType, enableL1CacheUB, scheduleType, traverse, enVecND2NZ));
  }

  // The documents give these no effect on Atlas A2.
  int32_t SetDoubleBuffer(bool /*a*/, bool /*b*/, bool /*c*/, bool /*bias*/, bool /*transND2NZ*/ = true,
                          bool /*transNZ2ND*/ = true) {
    return 0;
  }
  int32_t SetMadType(MatrixMadType madType) {
    return madType == MatrixMadType::MXMODE ? Fail("MXMODE is not for Atlas A2") : 0;
  }
  bool EnableL1BankConflictOptimise() { return false; }

  int32_t SetSparse(bool isSparse = false) {
    request_.sparse = isSparse;
    return 0;
  }

#define PEMSIM_SET_LAYOUT(X, S, D)                                                \
  int32_t Set##X##Layout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) { \
    if (b <= 0 || s <= 0 || n <= 0 || g <= 0 || d <= 0)                           \
      return Fail("Set" #X "Layout takes positive lengths");                      \
    given_.X##LayoutInfoB = b;                                                    \
    given_.X##LayoutInfo##S = s;                                                  \
    given_.X##LayoutInfoN = n;                                                    \
    given_.X##LayoutInfoG = g;                                                    \
    given_.X##LayoutInfo##D = d;                                                  \
    return 0;                                                                     \
  }
  PEMSIM_SET_LAYOUT(A, S, D)
  PEMSIM_SET_LAYOUT(B, S, D)
  PEMSIM_SET_LAYOUT(C, S1, S2)
#undef PEMSIM_SET_LAYOUT

  int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
    const bool failed = SetALayout(batchA, m, 1, 1, k) != 0 || SetBLayout(batchB, n, 1, 1, k) != 0;
    return failed ? -1 : SetCLayout(pemsim::mm::Most(batchA, batchB), m, 1, 1, n);
  }
  int32_t SetBatchNum(int32_t batch) {
    if (batch <= 0) return Fail("SetBatchNum takes a positive count");
    given_.BatchNum = batch;
    return 0;
  }

  int64_t GetTiling(optiling::TCubeTiling& tiling) { return GetTiling(tiling.fields); }
  int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) {
    pemsim::mm::TilingRequest request = request_;
    AscendC::tiling::TCubeTiling planned = given_;
    Complete(request.m.length, planned.M);
    Complete(request.n.length, planned.N);
    Complete(request.k.length, planned.Ka);
    Complete(request.k.length, planned.Kb);
    if (const char* failure = pemsim::mm::Planner(request, planned).Plan()) return Fail(failure);
    m_parts_ = pemsim::mm::Pieces(request.m.length, planned.singleCoreM);
    n_parts_ = pemsim::mm::Pieces(request.n.length, planned.singleCoreN);
    tiling = planned_ = planned;
    return 0;
  }

  int32_t GetBaseM() const { return planned_.baseM; }
  int32_t GetBaseN() const { return planned_.baseN; }
  int32_t GetBaseK() const { return planned_.baseK; }

 protected:
  using Axis = pemsim::mm::AxisSpec;

  static int32_t Fail(const char* why) {
    fprintf(stderr, "pemsim: Matmul tiling: %s\n", why);
    return -1;
  }

  int32_t Set(int32_t Axis::* field, int32_t m, int32_t n, int32_t k) {
    request_.m.*field = m;
    request_.n.*field = n;
    request_.k.*field = k;
    return 0;
  }

  int32_t ReadCores(int32_t& dim, int32_t& mDim, int32_t& nDim) const {
    if (planned_.usedCoreNum == 0) return Fail("GetCoreNum must follow GetTiling");
    dim = planned_.usedCoreNum;
    mDim = m_parts_;
    nDim = n_parts_;
    return 0;
  }

  pemsim::mm::TilingRequest request_;
  AscendC::tiling::TCubeTiling planned_;

 private:
  // Whichever of the shape and the original shape was left out is the other.
  static void Complete(int32_t& length, int32_t& original) {
    if (length == -1) length = original;
    if (original == 0) original = length;
  }

  static int32_t BitsOf(DataType type) {
    if (type == DataType::DT_FLOAT || type == DataType::DT_INT32) return 32;
    if (type == DataType::DT_FLOAT16 || type == DataType::DT_BF16) return 16;
    if (type == DataType::DT_INT8 || type == DataType::DT_UINT8) return 8;
    return type == DataType::DT_INT4 ? 4 : 0;
  }

  static int32_t Describe(pemsim::mm::MatrixSpec& matrix, TPosition position, CubeFormat format,
                          DataType type, bool transposed) {
    if (BitsOf(type) == 0) return Fail("a matrix must be of float, half, bfloat16, int32, int8 or int4");
    matrix.position = position;
    matrix.format = format;
    matrix.bits = BitsOf(type);
    matrix.transposed = transposed;
    return 0;
  }

  AscendC::tiling::TCubeTiling given_;  // The fields that pass straight through.
  int32_t m_parts_ = 0;
  int32_t n_parts_ = 0;
};

class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t SetDim(int32_t dim) {
    if (dim <= 0 || dim > UINT16_MAX) return Fail("SetDim takes 1 to 65535 cores");
    request_.cores = dim;
    return 0;
  }
  int32_t SetSingleShape(int32_t singleM = -1, int32_t singleN = -1, int32_t singleK = -1) {
    return Set(&Axis::single, singleM, singleN, singleK);
  }
  int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                         int32_t minN = -1, int32_t minK = -1) {
    Set(&Axis::single_most, maxM, maxN, maxK);
    return Set(&Axis::single_least, minM, minN, minK);
  }
  int32_t SetAlignSplit(int32_t alignM, int32_t alignN, int32_t alignK) {
    return Set(&Axis::single_unit, alignM, alignN, alignK);
  }
  void EnableMultiCoreSplitK(bool flag) { request_.splits_k = flag; }
  void SetSplitK(bool flag) { EnableMultiCoreSplitK(flag); }

  int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const { return ReadCores(dim, mDim, nDim); }
  int32_t GetSingleShape(int32_t& shapeM, int32_t& shapeN, int32_t& shapeK) const {
    if (planned_.usedCoreNum == 0) return Fail("GetSingleShape must follow GetTiling");
    shapeM = planned_.singleCoreM;
    shapeN = planned_.singleCoreN;
    shapeK = planned_.singleCoreK;
    return 0;
  }
};

class BatchMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  // A batch stays on one core.
  int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM,
                     int32_t& batchCoreN) const {
    batchCoreM = batchCoreN = 1;
    return ReadCores(dim, mDim, nDim);
  }
};

}  // namespace matmul_tiling

#define PEMSIM_TMP_BUF_SIZE(Name)                                                                       \
  inline int32_t Name##V2(const AscendC::tiling::TCubeTiling& tiling,                                   \
                          matmul_tiling::SysTilingTempBufSize& size) {                                  \
    size.ubSize = tiling.shareUbSize;                                                                   \
    size.l1Size = tiling.shareL1Size;                                                                   \
    size.l0cSize = tiling.shareL0CSize * tiling.dbL0C;                                                  \
    return 0;                                                                                           \
  }                                                                                                     \
  inline int32_t Name(const optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& size) { \
    return Name##V2(tiling.fields, size);                                                               \
  }
PEMSIM_TMP_BUF_SIZE(MatmulGetTmpBufSize)
PEMSIM_TMP_BUF_SIZE(MultiCoreMatmulGetTmpBufSize)
PEMSIM_TMP_BUF_SIZE(BatchMatmulGetTmpBufSize)
#undef PEMSIM_TMP_BUF_SIZE
