// Converting between NCDHW and the two formats that keep 16 channels together.
#pragma once

#include "gather.h"
#include "layout.h"
#include "tiling_structs.h"

namespace AscendC {

template <class Source, class Destination>
struct TransDataParams {
  Source srcLayout;
  Destination dstLayout;
};

}  // namespace AscendC

namespace pemsim::library {

// As Rearrange, but with zeros where the innermost or the middle coordinate is beyond what the source has.
template <class T>
PEMSIM_INLINE void RearrangePadded(const Scratch& scratch, const LocalTensor<T>& dst,
                                   const LocalTensor<T>& src, const Axis (&axes)[3], uint32_t inner_end,
                                   uint32_t middle_end) {
  static_assert(sizeof(T) == 2, "TransData supports only 16-bit types");
  ForEachPart(kTransData, scratch, axes[0].length * axes[1].length * axes[2].length,
              [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
                auto beyond =
                    SourceIndices(pool, first, {{axes[0].length, 1}, {1, 0}}) - static_cast<float>(inner_end);
                beyond = Max(Last(beyond),
                             SourceIndices(pool, first, {{axes[0].length, 0}, {axes[1].length, 1}, {1, 0}}) -
                                 static_cast<float>(middle_end));
                const auto present = Last(beyond) < 0;
                GatherAt(dst[first], src, Where(present, SourceIndices(pool, first, axes), 0.0F));
                Run<Opcode::kVselScalar, half>(
                    {dst.GetPhyAddr(first), dst.GetPhyAddr(first), 0, present.address()}, pool.count());
              });
}

// NCDHW with each plane padded to whole blocks, and its NDC1HWC0 or FRACTAL_Z_3D form.
template <bool kFractal>
struct Volume {
  uint32_t batches;
  uint32_t channels;
  uint32_t depth;
  uint32_t plane;

  template <class Shape>
  PEMSIM_INLINE explicit Volume(const Shape& shape)
      : batches(std::get<0>(shape)),
        channels(std::get<1>(shape)),
        depth(std::get<2>(shape)),
        plane(std::get<3>(shape) * std::get<4>(shape)) {}

  PEMSIM_INLINE uint32_t pitch() const { return RoundUp(plane, 16); }
  // How many batches lie side by side at each point of a plane in the blocked form.
  PEMSIM_INLINE uint32_t together() const { return kFractal ? RoundUp(batches, 16) : 1; }

  PEMSIM_INLINE uint32_t Plain(uint32_t n, uint32_t c, uint32_t d) const {
    return ((n * channels + c) * depth + d) * pitch();
  }
  PEMSIM_INLINE uint32_t Blocked(uint32_t n, uint32_t c, uint32_t d) const {
    const uint32_t slab = (((kFractal ? 0 : n) * depth + d) * RoundUp(channels, 16) + c) * plane * together();
    return slab + (kFractal ? n * 16 : 0);
  }

  template <class T>
  PEMSIM_INLINE void Block(const Scratch& scratch, const LocalTensor<T>& dst,
                           const LocalTensor<T>& src) const {
    for (uint32_t slab = 0; slab < (kFractal ? 1 : batches) * depth; ++slab) {
      for (uint32_t c = 0; c < channels; c += 16) {
        RearrangePadded(
            scratch, dst[Blocked(slab / depth, c, slab % depth)], src[Plain(slab / depth, c, slab % depth)],
            {{16, Plain(0, 1, 0)}, {together(), Plain(1, 0, 0)}, {plane, 1}}, channels - c, batches);
      }
    }
  }

  template <class T>
  PEMSIM_INLINE void Unblock(const Scratch& scratch, const LocalTensor<T>& dst,
                             const LocalTensor<T>& src) const {
    for (uint32_t n = 0; n < batches; ++n) {
      for (uint32_t c = 0; c < channels; c += 16) {
        RearrangePadded(scratch, dst[Plain(n, c, 0)], src[Blocked(n, c, 0)],
                        {{pitch(), together() * 16}, {depth, Blocked(0, 0, 1)}, {Least(16, channels - c), 1}},
                        plane, depth);
      }
    }
  }
};

template <AscendC::DataFormat kFrom, AscendC::DataFormat kTo, class T, class Params>
PEMSIM_INLINE void ChangeFormat(const Scratch& scratch, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                const Params& params) {
  using AscendC::DataFormat;
  constexpr DataFormat kBlocked = kFrom == DataFormat::NCDHW ? kTo : kFrom;
  constexpr bool kFractal = kBlocked == DataFormat::FRACTAL_Z_3D;
  static_assert((kFrom == DataFormat::NCDHW || kTo == DataFormat::NCDHW) &&
                    (kFractal || kBlocked == DataFormat::NDC1HWC0),
                "TransData converts only between NCDHW and NDC1HWC0 or FRACTAL_Z_3D");
  if constexpr (kFrom == DataFormat::NCDHW) {
    Volume<kFractal>(params.srcLayout.GetShape()).Block(scratch, dst, src);
  } else {
    Volume<kFractal>(params.dstLayout.GetShape()).Unblock(scratch, dst, src);
  }
}

}  // namespace pemsim::library

namespace AscendC {

PEMSIM_LIBRARY_CALL((const TransDataConfig& config, class T, class U, class S), TransData,
                    (const LocalTensor<T>& dst, const LocalTensor<T>& src),
                    (const TransDataParams<U, S>& params),
                    library::ChangeFormat<config.srcFormat, config.dstFormat>(scratch, dst, src, params))

}  // namespace AscendC
