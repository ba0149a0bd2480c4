// The calls that describe a multiplication. They are the same on either kind of core.
#pragma once

#include "../ascendc/system.h"
#include "job.h"

namespace pemsim::mm {

template <class Traits>
class Settings {
 public:
  using SrcT = typename Traits::Input;
  using SrcAT = typename Traits::A::T;
  using SrcBT = typename Traits::B::T;
  using DstT = typename Traits::Output;
  using BiasT = typename Traits::Bias::T;

  PEMSIM_INLINE void SetOrgShape(int orgM, int orgN, int orgK) { SetOrgShape(orgM, orgN, orgK, orgK); }
  PEMSIM_INLINE void SetOrgShape(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0) {
    job_.org_m = orgM;
    job_.org_n = orgN;
    job_.org_ka = orgKa;
    job_.org_kb = orgKb;
    org_kc_ = orgKc;
    changed_ = true;
  }

  PEMSIM_INLINE void SetSingleShape(int singleM, int singleN, int singleK) {
    SetTail(singleM, singleN, singleK);
  }
  PEMSIM_INLINE void SetTail(int tailM = -1, int tailN = -1, int tailK = -1) {
    if (tailM != -1) job_.m = tailM;
    if (tailN != -1) job_.n = tailN;
    if (tailK != -1) job_.k = tailK;
    changed_ = true;
  }

  PEMSIM_INLINE void SetTensorA(const GlobalTensor<SrcAT>& gm, bool isTransposeA = false) {
    SetA(gm.address, isTransposeA);
  }
  PEMSIM_INLINE void SetTensorB(const GlobalTensor<SrcBT>& gm, bool isTransposeB = false) {
    SetB(gm.address, isTransposeB);
  }
  PEMSIM_INLINE void SetBias(const GlobalTensor<BiasT>& biasGlobal) {
    Require<Rule::kBiasNotInTiling>(is_tiled_for_bias_);
    job_.bias = biasGlobal.address;
    job_.has_bias = true;
  }
  PEMSIM_INLINE void SetSparseIndex(const GlobalTensor<uint8_t>& indexGlobal) {
    job_.sparse_index = indexGlobal.address;
  }
  PEMSIM_INLINE void DisableBias() { job_.has_bias = false; }
  PEMSIM_INLINE void ClearBias() { DisableBias(); }

  PEMSIM_INLINE void SetQuantScalar(uint64_t quantScalar) { SetScale(quantScalar, false); }
  PEMSIM_INLINE void SetQuantVector(const GlobalTensor<uint64_t>& quantTensor) {
    SetScale(quantTensor.address, true);
  }

  PEMSIM_INLINE void SetUserDefInfo(uint64_t tilingPtr) { job_.user_info = tilingPtr; }
  PEMSIM_INLINE void SetSelfDefineData(uint64_t dataPtr) { job_.user_data = dataPtr; }

  template <class T>
  PEMSIM_INLINE void SetWorkspace(const GlobalTensor<T>& addr) {
    workspace_ = addr.address;
  }
  template <class T>
  PEMSIM_INLINE void SetWorkspace(const T* addr, int /*size*/) {
    workspace_ = reinterpret_cast<uint64_t>(addr);
  }

  PEMSIM_INLINE void SetBatchNum(int32_t batchA, int32_t batchB) {
    batch_a_ = batchA;
    batch_b_ = batchB;
  }

  // The object needs no UB of its own, and no buffer depends on the vector core.
  PEMSIM_INLINE void SetLocalWorkspace(const LocalTensor<uint8_t>& /*tmpBuffer*/) {}
  PEMSIM_INLINE void SetSubBlockIdx(uint8_t subBlockIdx) { sub_block_ = subBlockIdx; }
  PEMSIM_INLINE uint8_t GetSubBlockIdx() const { return sub_block_; }

 protected:
  using Layout = OutputLayout<Traits>;

  template <class Type>
  PEMSIM_INLINE static void RequireDeclared(bool transposes) {
    if (Type::isTrans || (__builtin_constant_p(transposes) && !transposes)) return;
    Require<Rule::kUndeclaredTranspose>(transposes);
  }
  PEMSIM_INLINE void SetA(uint64_t address, bool transposes) {
    RequireDeclared<typename Traits::A>(transposes);
    job_.a = address;
    job_.transposes_a = transposes && Traits::A::format != CubeFormat::VECTOR;
    changed_ = true;
  }
  PEMSIM_INLINE void SetB(uint64_t address, bool transposes) {
    RequireDeclared<typename Traits::B>(transposes);
    job_.b = address;
    job_.transposes_b = transposes;
    changed_ = true;
  }
  PEMSIM_INLINE void SetScale(uint64_t scale, bool per_column) {
    job_.scale = scale;
    job_.has_scale = true;
    job_.scales_columns = per_column;
  }

  // Returns whether there is a tiling, given or static.
  PEMSIM_INLINE bool Configure(const TCubeTiling* given) {
    constexpr const TCubeTiling& kStatic = Traits::kStatic;
    if (given == nullptr && kStatic.singleCoreM <= 0) return false;
    const auto field = [given](int32_t TCubeTiling::* member) __attribute__((always_inline)) {
      return Traits::kStatic.*member > 0 || given == nullptr ? Traits::kStatic.*member : given->*member;
    };
    // A static single-core shape is only an upper bound.
    const TCubeTiling& shapes = given != nullptr ? *given : kStatic;
    SetTail(shapes.singleCoreM, shapes.singleCoreN, shapes.singleCoreK);
    SetOrgShape(Or(field(&TCubeTiling::M), job_.m), Or(field(&TCubeTiling::N), job_.n),
                Or(field(&TCubeTiling::Ka), job_.k), Or(field(&TCubeTiling::Kb), job_.k));
    job_.cut_a = CutOf(field(&TCubeTiling::baseM), field(&TCubeTiling::stepM), field(&TCubeTiling::stepKa),
                       field(&TCubeTiling::depthA1));
    job_.cut_b = CutOf(field(&TCubeTiling::baseN), field(&TCubeTiling::stepN), field(&TCubeTiling::stepKb),
                       field(&TCubeTiling::depthB1));
    job_.base_k = CheckedBase(field(&TCubeTiling::baseK));
    job_.doubles_inputs = field(&TCubeTiling::dbL0A) == 2 && field(&TCubeTiling::dbL0B) == 2;
    job_.doubles_sums = field(&TCubeTiling::dbL0C) == 2;
    job_.n_first = Traits::kConfig.scheduleType == ScheduleType::OUTER_PRODUCT
                       ? Traits::kConfig.iterateOrder == IterateOrder::ORDER_N
                       : field(&TCubeTiling::iterateOrder) == 1;
    if (given != nullptr) {
      is_tiled_for_bias_ = given->isBias != 0;
      CheckTiling(*given);
      if constexpr (Traits::A::layout != LayoutMode::NONE) ReadLayouts(*given);
    }
    return true;
  }

  // The fields that a static tiling fixes are not read, and so not checked.
  static PEMSIM_INLINE void CheckTiling(const TCubeTiling& tiling) {
    if constexpr (Traits::kStatic.baseM > 0) return;
    for (const int32_t doubling : {tiling.dbL0A, tiling.dbL0B, tiling.dbL0C})
      RequireWithin<FieldLimit::kTilingDoubling>(doubling);
    for (const int32_t choice : {tiling.isBias, tiling.iterateOrder})
      RequireWithin<FieldLimit::kTilingSwitch>(choice);
    for (const int32_t base : {tiling.baseM, tiling.baseN}) RequireWithin<FieldLimit::kTilingBase>(base);
    Require<Rule::kTilingDepth>(tiling.depthA1, tiling.stepM, tiling.stepKa);
    Require<Rule::kTilingDepth>(tiling.depthB1, tiling.stepN, tiling.stepKb);
  }

  // The job as the cube core must see it. A matrix from UB has no rows beyond its own.
  PEMSIM_INLINE Job PlainJob() const {
    Job job = job_;
    if constexpr (HardwareOf(Traits::A::pos) == Hardware::UB) {
      job.org_m = RowsInUb<typename Traits::A>(job.m, job.transposes_a);
      job.org_ka = RowsInUb<typename Traits::A>(job.k, !job.transposes_a);
    }
    if constexpr (HardwareOf(Traits::B::pos) == Hardware::UB) {
      job.org_n = RowsInUb<typename Traits::B>(job.n, !job.transposes_b);
      job.org_kb = RowsInUb<typename Traits::B>(job.k, job.transposes_b);
    }
    return job;
  }

  PEMSIM_INLINE Target GlobalTarget(uint64_t address, uint8_t atomic, bool packed) const {
    return {address, Layout::PitchOf(job_.org_m, Or(org_kc_, job_.org_n)), packed, false, atomic};
  }

  PEMSIM_INLINE Target L1Target(uint64_t address, bool packed) const {
    return {address, Layout::PitchOf(Padded(job_.m, 16), job_.n), packed, true, 0};
  }

  // Describes a batch, and changes the pitches in `job` and `target` to those of its layouts.
  PEMSIM_INLINE Batch PlanBatch(int32_t count_a, int32_t count_b, int32_t stride_a, int32_t stride_b,
                                Job& job, Target& target) const {
    static_assert(Traits::A::layout != LayoutMode::NONE,
                  "Matmul: a batch needs a LayoutMode in each MatmulType");
    if (count_a <= 0 || count_b <= 0 || Most(count_a, count_b) % Least(count_a, count_b) != 0)
      Unsupported("Matmul: one of batchA and batchB must be a multiple of the other");
    Batch batch = {{}, {}, {}, count_a, count_b, 1, 1};
    batch.a =
        job.transposes_a
            ? InputStrides<typename Traits::A>(layouts_[0], job.k, job.m, stride_a, job.org_ka, job.org_m)
            : InputStrides<typename Traits::A>(layouts_[0], job.m, job.k, stride_a, job.org_m, job.org_ka);
    batch.b =
        job.transposes_b
            ? InputStrides<typename Traits::B>(layouts_[1], job.n, job.k, stride_b, job.org_n, job.org_kb)
            : InputStrides<typename Traits::B>(layouts_[1], job.k, job.n, stride_b, job.org_kb, job.org_n);
    const int32_t groups = Most(layouts_[0].groups, layouts_[1].groups);
    if (Traits::C::layout != LayoutMode::NORMAL && layouts_[2].groups == 1)
      batch.summed = Least(Most(groups, 1), Most(count_a, count_b));
    if (target.packed || !IsInterleaved(Traits::C::layout)) {
      target.pitch = Layout::PitchOf(job.m, job.n);
      batch.c = {1, 0, Layout::SizeOf(job.m, job.n)};
    } else {
      batch.c = Interleaved(Traits::C::layout, layouts_[2], job.m, job.n, target.pitch);
    }
    target.packed = false;
    return batch;
  }

  Job job_;
  uint64_t workspace_ = 0;
  int32_t org_kc_ = 0;
  int32_t batch_a_ = 1, batch_b_ = 1;
  bool changed_ = true;  // The next Iterate starts from the first block.

 private:
  // The axes of a batch layout.
  struct Axes {
    int32_t batches, rows, heads, groups, columns;
  };

  static constexpr int32_t Or(int32_t value, int32_t otherwise) { return value > 0 ? value : otherwise; }
  static constexpr bool IsInterleaved(LayoutMode mode) {
    return mode == LayoutMode::BSNGD || mode == LayoutMode::SBNGD;
  }

  // An ND row in UB fills whole blocks.
  template <class Type>
  static PEMSIM_INLINE int32_t RowsInUb(int32_t length, bool is_inner) {
    return is_inner ? Padded(length, ElementsIn<typename Type::T>(kBlock)) : length;
  }

  static PEMSIM_INLINE uint16_t CheckedBase(int32_t base) {
    if (base <= 0 || base > 4095)
      Unsupported("Matmul: the tiling's baseM, baseN and baseK must be 1 to 4095. Did GetTiling succeed?");
    return base;
  }

  static PEMSIM_INLINE Cut CutOf(int32_t base, int32_t step, int32_t step_k, int32_t depth) {
    const auto count = [](int32_t value) { return static_cast<uint16_t>(Least(Or(value, 1), UINT16_MAX)); };
    return {CheckedBase(base), count(step), count(step_k), count(depth)};
  }

  PEMSIM_INLINE void ReadLayouts(const TCubeTiling& tiling) {
    layouts_[0] = {tiling.ALayoutInfoB, tiling.ALayoutInfoS, tiling.ALayoutInfoN, tiling.ALayoutInfoG,
                   tiling.ALayoutInfoD};
    layouts_[1] = {tiling.BLayoutInfoB, tiling.BLayoutInfoS, tiling.BLayoutInfoN, tiling.BLayoutInfoG,
                   tiling.BLayoutInfoD};
    layouts_[2] = {tiling.CLayoutInfoB, tiling.CLayoutInfoS1, tiling.CLayoutInfoN, tiling.CLayoutInfoG,
                   tiling.CLayoutInfoS2};
  }

  // The matrices of all heads lie side by side.
  static PEMSIM_INLINE BatchStrides Interleaved(LayoutMode mode, const Axes& axes, int32_t rows,
                                                int32_t columns, int32_t& pitch) {
    const int32_t run = axes.heads * axes.groups * (mode == LayoutMode::SBNGD ? axes.batches : 1);
    if (unlikely(run <= 0))
      Unsupported("Matmul: BSNGD and SBNGD need SetALayout, SetBLayout and SetCLayout in the tiling");
    pitch = run * Or(axes.columns, columns);
    return {run, Or(axes.columns, columns), int64_t{pitch} * Or(axes.rows, rows)};
  }

  template <class Type>
  static PEMSIM_INLINE BatchStrides InputStrides(const Axes& axes, int32_t rows, int32_t columns,
                                                 int32_t given_stride, int32_t& org_rows, int32_t& pitch) {
    org_rows = rows;
    pitch = HardwareOf(Type::pos) == Hardware::UB ? RowsInUb<Type>(columns, true) : columns;
    if constexpr (IsInterleaved(Type::layout)) {
      const BatchStrides strides = Interleaved(Type::layout, axes, rows, columns, pitch);
      return given_stride != 0 ? BatchStrides{1, 0, given_stride} : strides;
    }
    const int64_t size = Type::format == CubeFormat::NZ
                             ? int64_t{Padded(rows, 16)} * RowsInUb<Type>(columns, true)
                             : int64_t{rows} * pitch;
    return {1, 0, given_stride != 0 ? given_stride : size};
  }

  Axes layouts_[3] = {};
  uint8_t sub_block_ = 0;
  bool is_tiled_for_bias_ = true;
};

}  // namespace pemsim::mm
