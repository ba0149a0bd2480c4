// MatmulImpl: the Matmul object as the cube core itself calls it. On a vector core its calls do nothing.
#pragma once

#include "engine.h"
#include "settings.h"

namespace pemsim::mm {

#if defined(ASCENDC_CUBE_ONLY) || defined(__PEMSIM_CUBE_ONLY__)
constexpr bool kCubeOnly = true;
#else
constexpr bool kCubeOnly = false;
#endif

template <class Traits>
class Direct : public Settings<Traits> {
  using Base = Settings<Traits>;
  using Base::job_, Base::changed_;

 public:
  using Base::SetTensorA, Base::SetTensorB;
  using typename Base::DstT, typename Base::SrcAT, typename Base::SrcBT;

  static constexpr bool kIsServed = false;

  PEMSIM_INLINE ~Direct() {
    if ASCEND_IS_AIC {
      if (cube.owner == &engine_) cube.Drain();
    }
  }

  PEMSIM_INLINE void Init(const TCubeTiling* cubeTiling, AscendC::TPipe* /*tpipe*/ = nullptr) {
    if ASCEND_IS_AIC {
      if (this->Configure(cubeTiling)) engine_.Reserve(job_, true);
    }
  }

  PEMSIM_INLINE void SetTensorA(const LocalTensor<SrcAT>& leftMatrix, bool isTransposeA = false) {
    this->SetA(AddressInL1<typename Traits::A>(leftMatrix), isTransposeA);
  }
  PEMSIM_INLINE void SetTensorB(const LocalTensor<SrcBT>& rightMatrix, bool isTransposeB = false) {
    this->SetB(AddressInL1<typename Traits::B>(rightMatrix), isTransposeB);
  }

  template <bool sync = true>
  PEMSIM_INLINE bool Iterate(bool enPartialSum = false) {
    if ASCEND_IS_AIC {
      return Current().Iterate(job_, enPartialSum);
    }
    return false;
  }

  template <bool sync = true, class T>
  PEMSIM_INLINE bool Iterate(bool enPartialSum, const LocalTensor<T>& localCmatrix) {
    static_assert(Traits::C::pos == TPosition::CO1, "Matmul: this Iterate needs C at position CO1");
    if ASCEND_IS_AIC {
      return Current().IterateInto(job_, enPartialSum, localCmatrix.GetPhyAddr());
    }
    return false;
  }

  template <bool sync = true>
  PEMSIM_INLINE void GetTensorC(const GlobalTensor<DstT>& gm, uint8_t enAtomic = 0,
                                bool enSequentialWrite = false) {
    if ASCEND_IS_AIC {
      engine_.Store(job_, this->GlobalTarget(gm.address, enAtomic, enSequentialWrite));
    }
  }

  template <bool sync = true>
  PEMSIM_INLINE void GetTensorC(const LocalTensor<DstT>& co2Local, uint8_t /*enAtomic*/ = 0,
                                bool enSequentialWrite = false) {
    if ASCEND_IS_AIC {
      engine_.Store(job_, this->L1Target(AddressInL1<typename Traits::C>(co2Local), enSequentialWrite));
      Handover<HardEvent::FIX_MTE1>();
    }
  }

  template <bool sync = true>
  PEMSIM_INLINE void IterateAll(const GlobalTensor<DstT>& gm, uint8_t enAtomic = 0,
                                bool enSequentialWrite = false, bool waitIterateAll = false,
                                bool fakeMsg = false) {
    if ASCEND_IS_AIC {
      if (!fakeMsg)
        engine_.IterateAll(job_, this->GlobalTarget(gm.address, enAtomic, enSequentialWrite), [] {});
      if (kTellsVectorCores && (sync || waitIterateAll))
        EmitMode<Opcode::kSetCrossCore, PIPE_FIX | kIntrinsic>(CrossCoreScope::kOtherKind, kDoneFlag);
    }
    if (sync) WaitIterateAll();
  }

  template <bool sync = true>
  PEMSIM_INLINE void IterateAll(const LocalTensor<DstT>& ubCmatrix, uint8_t /*enAtomic*/ = 0) {
    if ASCEND_IS_AIC {
      engine_.IterateAll(job_, this->L1Target(AddressInL1<typename Traits::C>(ubCmatrix), false), [] {});
      Handover<HardEvent::FIX_MTE1>();
    }
  }

  PEMSIM_INLINE void IterateBatch(const GlobalTensor<DstT>& gm, bool enPartialSum, uint8_t enAtomic,
                                  bool enSequentialWrite, uint32_t matrixStrideA = 0,
                                  uint32_t matrixStrideB = 0, uint32_t /*matrixStrideC*/ = 0) {
    if ASCEND_IS_AIC {
      if (enPartialSum) Unsupported("Matmul: IterateBatch with enPartialSum is not supported");
      Job job = job_;
      Target target = this->GlobalTarget(gm.address, enAtomic, enSequentialWrite);
      const Batch batch =
          this->PlanBatch(this->batch_a_, this->batch_b_, matrixStrideA, matrixStrideB, job, target);
      engine_.IterateBatch(job, batch, target, [] {});
    }
  }

  PEMSIM_INLINE AscendC::MatrixOffset GetOffsetC() const { return engine_.walk().OffsetOf(job_); }

  PEMSIM_INLINE void WaitIterateAll() {
    if ASCEND_IS_AIV {
      if (kTellsVectorCores) AscendC::CrossCoreWaitFlag(kDoneFlag);
    }
  }

  PEMSIM_INLINE void SetHF32(bool enableHF32 = false, int32_t transMode = 0) {
    if ASCEND_IS_AIC {
      AscendC::SetHF32Mode(enableHF32);
      // This call's page has ties go away from zero, unlike that of SetHF32TransMode.
      SetControl<Control::kHf32Ties>(
          static_cast<uint64_t>(transMode != 0 ? Hf32Ties::kAway : Hf32Ties::kToEven));
    }
  }

  PEMSIM_INLINE void End() { changed_ = true; }

 private:
  // Under enableMixDualMaster every core runs the kernel, and the vector cores wait for the cube core's
  // results.
  static constexpr bool kTellsVectorCores = Traits::kConfig.enableMixDualMaster && !kCubeOnly;
  static constexpr uint16_t kDoneFlag = 0;

  template <class Type, class T>
  static PEMSIM_INLINE uint64_t AddressInL1(const LocalTensor<T>& tensor) {
    if ASCEND_IS_AIC {
      if (HardwareOf(Type::pos) != Hardware::L1 || tensor.hardware() != Hardware::L1)
        Unsupported(
            "Matmul: a cube core has no UB. A local matrix must be in L1, with position TSCM in its "
            "MatmulType");
    }
    return tensor.GetPhyAddr();
  }

  PEMSIM_INLINE Engine<Traits>& Current() {
    if (changed_) engine_.Restart();
    changed_ = false;
    return engine_;
  }

  Engine<Traits> engine_;
};

}  // namespace pemsim::mm
