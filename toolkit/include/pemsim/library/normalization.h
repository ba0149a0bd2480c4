// The normalisations, and the gradient of LayerNorm. Statistics are computed in float.
#pragma once

#include "reduce.h"

namespace AscendC {

struct LayerNormConfig {
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
  bool isOutputRstd = true;
};
inline constexpr LayerNormConfig LNCFG_NORM;

struct LayerNormPara {
  uint32_t aLength;
  uint32_t rLength;
  uint32_t rLengthWithPadding;
};

struct LayerNormGradShapeInfo {
  DataFormat dataFormat = DataFormat::ND;
};

}  // namespace AscendC

// NOLINTBEGIN(performance-unnecessary-value-param)
namespace pemsim::library {

template <class Tiling>
PEMSIM_INLINE Matrix MatrixOf(const Tiling& tiling) {
  return {tiling.bLength * tiling.sLength, tiling.hLength,
          tiling.originalHLength != 0 ? tiling.originalHLength : tiling.hLength};
}

template <class V>
PEMSIM_INLINE V InverseDeviation(V variance, float epsilon) {
  return 1.0F / Sqrt(Last(variance) + epsilon);
}

template <class U, bool kGamma = true, bool kBeta = true>
struct Affine {
  LocalTensor<U> gamma;
  LocalTensor<U> beta;

  template <class V>
  PEMSIM_INLINE V Apply(Rows& rows, V centred, const V& rstd) const {
    V y = rows.ByRow<Opcode::kVmul>(Last(centred), rstd);
    if constexpr (kGamma) y = rows.ByColumn<Opcode::kVmul>(Last(y), gamma);
    if constexpr (kBeta) y = rows.ByColumn<Opcode::kVadd>(Last(y), beta);
    return y;
  }
};

// `input(rows)` gives the values to normalise. `spreads` receives the variance, or with kRstd its inverse
// root.
template <bool kRstd, class T, class S, class Input, class Transform>
PEMSIM_INLINE void NormalizeRows(const Scratch& scratch, const Matrix& matrix, const LocalTensor<T>& dst,
                                 const LocalTensor<S>& means, const LocalTensor<S>& spreads,
                                 const Transform& affine, float epsilon, Input input) {
  ForEachRows(kNorm, scratch, matrix, [&](Rows& rows) PEMSIM_LAMBDA {
    Value<float> x = input(rows);
    {
      const Value<float> mean = rows.Mean(x);
      x = rows.ByRow<Opcode::kVsub>(Last(x), mean);
      rows.OutPacked(means, mean);
    }
    const Value<float> variance = rows.Mean(Square(x));
    const Value<float> rstd = InverseDeviation(variance, epsilon);
    rows.OutPacked(spreads, kRstd ? rstd : variance);
    rows.Out(dst, matrix.pitch, affine.Apply(rows, Last(x), rstd));
  });
}

template <class T>
PEMSIM_INLINE void RmsNormalize(const Scratch& scratch, const Matrix& matrix, const LocalTensor<T>& dst,
                                const LocalTensor<T>& src, const LocalTensor<T>& gamma, float epsilon) {
  ForEachRows(kNorm, scratch, matrix, [&](Rows& rows) PEMSIM_LAMBDA {
    Value<float> x = rows.In(src, matrix.pitch);
    const Value<float> rstd = InverseDeviation(rows.Mean(Square(x)), epsilon);
    rows.Out(dst, matrix.pitch, Affine<T, true, false>{gamma, gamma}.Apply(rows, Last(x), rstd));
  });
}

template <class T>
struct NormOperands {
  LocalTensor<T> dst;
  LocalTensor<T> mean;
  LocalTensor<T> variance;
  LocalTensor<T> src;
  LocalTensor<T> gamma;
  LocalTensor<T> beta;
  float epsilon;
};

// Each column over all rows. Gamma and beta have an element for each row.
template <class T>
PEMSIM_INLINE void NormalizeColumns(const Scratch& scratch, const NormOperands<T>& tensors, uint32_t height,
                                    uint32_t width) {
  const float share = 1.0F / static_cast<float>(height);
  Handover<HardEvent::V_S>();
  ForEachPart(kColumnSums, scratch, width, [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
    const auto x = [&](uint32_t row) PEMSIM_LAMBDA { return Load(pool, tensors.src[row * width + first]); };
    const Value<float> mean = SumOverRows(pool, height, x) * share;
    Value<float> variance =
        SumOverRows(pool, height, [&](uint32_t row) PEMSIM_LAMBDA { return Square(x(row) - mean); }) * share;
    Store(tensors.mean[first], mean);
    Store(tensors.variance[first], variance);
    const Value<float> rstd = InverseDeviation(Last(variance), tensors.epsilon);
    for (uint32_t row = 0; row < height; ++row) {
      Store(tensors.dst[row * width + first],
            (x(row) - mean) * rstd * static_cast<float>(Scalars(tensors.gamma)[row]) +
                static_cast<float>(Scalars(tensors.beta)[row]));
    }
  });
}

// The mean over a whole matrix of `term(x)`. The scalar unit adds up the rows' sums.
template <class T, class Term>
PEMSIM_INLINE float MeanOfAll(const Scratch& scratch, const Matrix& matrix, const LocalTensor<T>& src,
                              Term term) {
  float total = 0;
  ForEachRows(kNorm, scratch, matrix, [&](Rows& rows) PEMSIM_LAMBDA {
    const Value<float> sums = rows.Sum(term(rows.In(src, matrix.pitch)));
    Handover<HardEvent::V_S>();
    for (uint32_t row = 0; row < rows.tiles.rows; ++row) total += Scalars(sums.tensor())[row * 8];
    Handover<HardEvent::S_V>();
  });
  return total / static_cast<float>(matrix.rows * matrix.columns);
}

template <class T>
PEMSIM_INLINE void NormalizeGroups(const Scratch& scratch, const NormOperands<T>& tensors,
                                   const GroupNormTiling& tiling) {
  const Matrix channels{tiling.d, tiling.hwAlignSize, tiling.hw};
  for (uint32_t group = 0; group < tiling.n * tiling.g; ++group) {
    const uint32_t start = group * channels.rows * channels.pitch;
    const uint32_t channel = group % tiling.g * channels.rows;
    const LocalTensor<T> src = tensors.src[start];
    const float mean = MeanOfAll(scratch, channels, src, [](auto x) PEMSIM_LAMBDA { return x; });
    const float variance =
        MeanOfAll(scratch, channels, src, [&](auto x) PEMSIM_LAMBDA { return Square(Last(x) - mean); });
    Scalars(tensors.mean)[group] = static_cast<T>(mean);
    Scalars(tensors.variance)[group] = static_cast<T>(variance);
    Handover<HardEvent::S_V>();
    const float rstd = 1 / __builtin_sqrtf(variance + tensors.epsilon);
    ForEachRows(kNorm, scratch, channels, [&](Rows& rows) PEMSIM_LAMBDA {
      Value<float> y = rows.ByRow<Opcode::kVmul>(rows.In(src, channels.pitch) - mean,
                                                 rows.InPacked(tensors.gamma[channel]) * rstd);
      rows.Out(tensors.dst[start], channels.pitch,
               rows.ByRow<Opcode::kVadd>(Last(y), rows.InPacked(tensors.beta[channel])));
    });
  }
}

// `forward.dst` receives the gradient of the input, and `normalized` what LayerNormGradBeta needs.
template <class T>
PEMSIM_INLINE void LayerNormGradient(const Scratch& scratch, const Matrix& matrix,
                                     const NormOperands<T>& forward, const LocalTensor<T>& normalized,
                                     const LocalTensor<T>& dy) {
  ForEachRows(kNormGrad, scratch, matrix, [&](Rows& rows) PEMSIM_LAMBDA {
    const Value<float> rstd = InverseDeviation(rows.InPacked(forward.variance), forward.epsilon);
    Value<float> unit =
        rows.ByRow<Opcode::kVsub>(rows.In(forward.src, matrix.pitch), rows.InPacked(forward.mean));
    unit = rows.ByRow<Opcode::kVmul>(Last(unit), rstd);
    Value<float> gradient = rows.ByColumn<Opcode::kVmul>(rows.In(dy, matrix.pitch), forward.gamma);
    const Value<float> along = rows.Mean(gradient * unit);
    const Value<float> offset = rows.Mean(gradient) - rows.Mean(unit) * along;
    gradient = rows.ByRow<Opcode::kVsub>(Last(gradient) - rows.ByRow<Opcode::kVmul>(unit, along), offset);
    rows.Out(normalized, matrix.pitch, unit);
    rows.Out(forward.dst, matrix.pitch, rows.ByRow<Opcode::kVmul>(Last(gradient), rstd));
  });
}

template <class T>
PEMSIM_INLINE void AffineGradient(const Scratch& scratch, const Matrix& matrix, const LocalTensor<T>& gamma,
                                  const LocalTensor<T>& beta, const LocalTensor<T>& normalized,
                                  const LocalTensor<T>& dy) {
  ForEachPart(kColumnSums, scratch, matrix.pitch, [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
    const auto gradient = [&](uint32_t row)
                              PEMSIM_LAMBDA { return Load(pool, dy[row * matrix.pitch + first]); };
    const Value<float> sum = SumOverRows(pool, matrix.rows, gradient);
    Store(gamma[first], SumOverRows(pool, matrix.rows, [&](uint32_t row) PEMSIM_LAMBDA {
            return gradient(row) * Load(pool, normalized[row * matrix.pitch + first]);
          }));
    Store(beta[first], sum);
  });
}

}  // namespace pemsim::library
// NOLINTEND(performance-unnecessary-value-param)

namespace AscendC {

#define PEMSIM_NORM_TENSORS \
  const LocalTensor<T>&dst, const LocalTensor<T>&mean, const LocalTensor<T>&variance, const LocalTensor<T>&src
#define PEMSIM_NORM_PARAMETERS PEMSIM_NORM_TENSORS, const LocalTensor<T>&gamma, const LocalTensor<T>&beta
#define PEMSIM_NORM_OPERANDS \
  library::NormOperands<T> { dst, mean, variance, src, gamma, beta, static_cast<float>(epsilon) }

PEMSIM_LIBRARY_CALL((class T, bool isReuseSource = false), LayerNorm, (PEMSIM_NORM_PARAMETERS),
                    (pemsim::Given<T> epsilon, const LayerNormTiling& tiling),
                    library::NormalizeRows<false>(scratch, library::MatrixOf(tiling), dst, mean, variance,
                                                  library::Affine<T>{gamma, beta}, epsilon,
                                                  [&](auto& rows)
                                                      PEMSIM_LAMBDA { return rows.In(src, tiling.hLength); }))

PEMSIM_LIBRARY_CALL(
    (class U, class T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM), LayerNorm,
    (const LocalTensor<T>& dst, const LocalTensor<float>& mean, const LocalTensor<float>& rstd,
     const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon),
    (const LayerNormPara& para, const LayerNormSeparateTiling& /*tiling*/),
    static_assert(!config.isOnlyOutput, "LayerNorm does not support isOnlyOutput");
    library::NormalizeRows<config.isOutputRstd>(
        scratch, {para.aLength, para.rLengthWithPadding, para.rLength}, dst, mean, rstd,
        library::Affine<U, !config.isNoGamma, !config.isNoBeta>{gamma, beta}, epsilon,
        [&](auto& rows) PEMSIM_LAMBDA { return rows.In(src, para.rLengthWithPadding); }))

// The third output is the variance, though the documents name it rstd.
PEMSIM_LIBRARY_CALL(
    (class T, bool isReuseSrc = false, bool isBasicBlock = false), DeepNorm,
    (PEMSIM_NORM_TENSORS, const LocalTensor<T>& gx, const LocalTensor<T>& beta, const LocalTensor<T>& gamma),
    (pemsim::Given<T> alpha, pemsim::Given<T> epsilon, const DeepNormTiling& tiling),
    library::NormalizeRows<false>(scratch, library::MatrixOf(tiling), dst, mean, variance,
                                  library::Affine<T>{gamma, beta}, epsilon, [&](auto& rows) PEMSIM_LAMBDA {
                                    return rows.In(src, tiling.hLength) * static_cast<float>(alpha) +
                                           rows.In(gx, tiling.hLength);
                                  }))

PEMSIM_LIBRARY_CALL((class T, bool isBasicBlock = false), RmsNorm,
                    (const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma),
                    (pemsim::Given<T> epsilon, const RmsNormTiling& tiling),
                    library::RmsNormalize(scratch, library::MatrixOf(tiling), dst, src, gamma, epsilon))

PEMSIM_LIBRARY_CALL((class T, bool isReuseSource = false, bool isBasicBlock = false), BatchNorm,
                    (PEMSIM_NORM_PARAMETERS), (pemsim::Given<T> epsilon, const BatchNormTiling& tiling),
                    library::NormalizeColumns(scratch, PEMSIM_NORM_OPERANDS, tiling.originalBLength,
                                              tiling.meanVarSize))

PEMSIM_LIBRARY_CALL((class T, bool isReuseSource = false), GroupNorm, (PEMSIM_NORM_PARAMETERS),
                    (pemsim::Given<T> epsilon, const GroupNormTiling& tiling),
                    library::NormalizeGroups(scratch, PEMSIM_NORM_OPERANDS, tiling))

PEMSIM_LIBRARY_CALL((class T, bool isReuseSource = false), LayerNormGrad,
                    (const LocalTensor<T>& dst, const LocalTensor<T>& resForGamma, const LocalTensor<T>& dy,
                     const LocalTensor<T>& src, const LocalTensor<T>& variance, const LocalTensor<T>& mean,
                     const LocalTensor<T>& gamma),
                    (pemsim::Given<T> epsilon, const LayerNormGradTiling& tiling,
                     const LayerNormGradShapeInfo& shapeInfo = {}),
                    if (shapeInfo.dataFormat != DataFormat::ND)
                        pemsim::Unsupported("LayerNormGrad supports only the ND format");
                    library::LayerNormGradient<T>(scratch, library::MatrixOf(tiling),
                                                  {dst, mean, variance, src, gamma, gamma, epsilon},
                                                  resForGamma, dy))

PEMSIM_LIBRARY_CALL((class T, bool isReuseSource = false), LayerNormGradBeta,
                    (const LocalTensor<T>& pdGamma, const LocalTensor<T>& pdBeta,
                     const LocalTensor<T>& resForGamma, const LocalTensor<T>& dy),
                    (const LayerNormGradBetaTiling& tiling),
                    library::AffineGradient(scratch, library::MatrixOf(tiling), pdGamma, pdBeta, resForGamma,
                                            dy))

#undef PEMSIM_NORM_TENSORS
#undef PEMSIM_NORM_PARAMETERS
#undef PEMSIM_NORM_OPERANDS

}  // namespace AscendC
