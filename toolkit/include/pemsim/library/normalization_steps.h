// LayerNorm in steps, for rows that arrive in parts: Welford's running statistics, and normalising by them.
#pragma once

#include "normalization.h"

namespace AscendC {

struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
};
inline constexpr NormalizeConfig NLCFG_NORM;

struct NormalizePara {
  uint32_t aLength;
  uint32_t rLength;
  uint32_t rLengthWithPadding;
};

struct WelfordUpdateConfig {
  bool isInplace = false;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG;

struct WelfordUpdateParam {
  uint32_t rnLength;
  uint32_t abLength;
  uint32_t abComputeLength;
  float nRec;
};

struct WelfordFinalizePara {
  uint32_t rnLength;
  uint32_t abLength;
  uint32_t headCount;
  uint32_t headCountLength;
  uint32_t tailCount;
  uint32_t tailCountLength;
  float abRec;
  float rRec;
};

}  // namespace AscendC

namespace pemsim::library {

// Per lane: the running mean, and the sum of squared distances from it.
template <class U>
struct Moments {
  LocalTensor<U> mean;
  LocalTensor<U> squares;
};

template <bool kKeepsRest, class T, class U>
PEMSIM_INLINE void WelfordStep(const Scratch& scratch, const Moments<U>& out, const Moments<U>& in,
                               const LocalTensor<T>& src, const AscendC::WelfordUpdateParam& para) {
  if (para.rnLength != 1) Unsupported("WelfordUpdate supports only rnLength 1");
  if (kKeepsRest && para.abComputeLength < para.abLength) {
    Convert<U, U>(RowsOf(out.mean, 0), RowsOf(in.mean, 0), 1, para.abLength);
    Convert<U, U>(RowsOf(out.squares, 0), RowsOf(in.squares, 0), 1, para.abLength);
  }
  ForEachPart(kWelfordUpdate, scratch, para.abComputeLength, [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
    const Value<float> x = Load(pool, src[first]);
    const Value<float> distance = x - Load(pool, in.mean[first]);
    const Value<float> mean = distance * para.nRec + Load(pool, in.mean[first]);
    Store(out.squares[first], (x - mean) * distance + Load(pool, in.squares[first]));
    Store(out.mean[first], mean);
  });
}

// `counts(pool)` gives how many samples each lane has seen.
template <class U, class Counts>
PEMSIM_INLINE void WelfordMerge(const Scratch& scratch, const Moments<U>& out, const Moments<U>& in,
                                const AscendC::WelfordFinalizePara& para, Counts counts) {
  ForEachRows(kWelfordFinalize, scratch, {1, para.abLength, para.abLength}, [&](Rows& rows) PEMSIM_LAMBDA {
    const Value<float> weights = counts(rows.tiles);
    const Value<float> means = Load(rows.tiles, in.mean);
    const Value<float> mean = rows.Sum(means * weights) / rows.Sum(weights);
    const Value<float> squares =
        Square(rows.ByRow<Opcode::kVsub>(means, mean)) * weights + Load(rows.tiles, in.squares);
    rows.OutPacked(out.squares, rows.Sum(squares) * para.rRec);
    rows.OutPacked(out.mean, mean);
  });
}

template <class W>
PEMSIM_INLINE Value<W> HeadAndTailCounts(Pool& pool, const AscendC::WelfordFinalizePara& para) {
  if (para.tailCountLength == 0) return Value<W>::Filled(pool, static_cast<W>(para.rnLength));
  Value<W> counts = Value<W>::Filled(pool, static_cast<W>(para.tailCount));
  if (para.headCountLength != 0)
    Run<Opcode::kVdup, W>({counts.address(), 0, BitsOf(static_cast<W>(para.headCount))},
                          para.headCountLength);
  return counts;
}

}  // namespace pemsim::library

namespace AscendC {

PEMSIM_LIBRARY_CALL(
    (class U, class T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM), Normalize,
    (const LocalTensor<T>& dst, const LocalTensor<float>& outputRstd, const LocalTensor<float>& mean,
     const LocalTensor<float>& variance, const LocalTensor<T>& src, const LocalTensor<U>& gamma,
     const LocalTensor<U>& beta),
    (float epsilon, const NormalizePara& para),
    static_assert(config.reducePattern == ReducePattern::AR && !config.isOnlyOutput,
                  "Normalize supports only pattern AR, without isOnlyOutput");
    const uint32_t pitch = para.rLengthWithPadding; library::ForEachRows(
        library::kNorm, scratch, {para.aLength, pitch, para.rLength}, [&](auto& rows) PEMSIM_LAMBDA {
          auto centred = rows.template ByRow<pemsim::Opcode::kVsub>(rows.In(src, pitch), rows.InPacked(mean));
          const auto rstd = library::InverseDeviation(rows.InPacked(variance), epsilon);
          rows.OutPacked(outputRstd, rstd);
          rows.Out(dst, pitch,
                   library::Affine<U, !config.isNoGamma, !config.isNoBeta>{gamma, beta}.Apply(
                       rows, Last(centred), rstd));
        }))

#define PEMSIM_MOMENTS                                                                                  \
  const LocalTensor<U>&outputMean, const LocalTensor<U>&outputVariance, const LocalTensor<U>&inputMean, \
      const LocalTensor<U>&inputVariance

PEMSIM_LIBRARY_CALL((class T, class U, bool isReuseSource = false,
                     const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG),
                    WelfordUpdate, (PEMSIM_MOMENTS, const LocalTensor<T>& inputX),
                    (const WelfordUpdateParam& para),
                    library::WelfordStep<config.isInplace, T, U>(scratch, {outputMean, outputVariance},
                                                                 {inputMean, inputVariance}, inputX, para))

PEMSIM_LIBRARY_CALL((bool isReuseSource = false, class U, class T = U), WelfordFinalize, (PEMSIM_MOMENTS),
                    (const WelfordFinalizePara& para),
                    library::WelfordMerge<U>(scratch, {outputMean, outputVariance},
                                             {inputMean, inputVariance}, para, [&](auto& pool) PEMSIM_LAMBDA {
                                               return library::HeadAndTailCounts<U>(pool, para);
                                             }))

PEMSIM_LIBRARY_CALL((bool isReuseSource = false, class U, class T = U), WelfordFinalize,
                    (PEMSIM_MOMENTS, const LocalTensor<int32_t>& counts), (const WelfordFinalizePara& para),
                    library::WelfordMerge<U>(scratch, {outputMean, outputVariance},
                                             {inputMean, inputVariance}, para, [&](auto& pool) PEMSIM_LAMBDA {
                                               return library::Load<U>(pool, counts);
                                             }))

#undef PEMSIM_MOMENTS

}  // namespace AscendC
