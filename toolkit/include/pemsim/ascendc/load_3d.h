// Unfolding a feature map into a matrix on its way from L1 to L0A or L0B.
#pragma once

#include "cube.h"

namespace AscendC {

constexpr int32_t PAD_SIZE = 4;

template <class T>
struct LoadData3DParamsV2 {
  LoadData3DParamsV2() = default;
  PEMSIM_INLINE constexpr LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width,
                                             uint16_t channels, uint16_t columns, uint16_t rows,
                                             uint16_t firstColumn, uint16_t firstRow, uint8_t stepW,
                                             uint8_t stepH, uint8_t tapsW, uint8_t tapsH, uint8_t dilationW,
                                             uint8_t dilationH, bool transposes, bool smallK, T padding,
                                             bool wideFilter = false, bool tallFilter = false,
                                             bool fromRight = false)
      : padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(height),
        l1W(width),
        channelSize(channels),
        kExtension(columns),
        mExtension(rows),
        kStartPt(firstColumn),
        mStartPt(firstRow),
        strideW(stepW),
        strideH(stepH),
        filterW(tapsW),
        filterH(tapsH),
        dilationFilterW(dilationW),
        dilationFilterH(dilationH),
        enTranspose(transposes),
        enSmallK(smallK),
        padValue(padding),
        filterSizeW(wideFilter),
        filterSizeH(tallFilter),
        fMatrixCtrl(fromRight) {}

  uint8_t padList[PAD_SIZE] = {};
  uint16_t l1H = 0;
  uint16_t l1W = 0;
  uint16_t channelSize = 0;
  uint16_t kExtension = 0;
  uint16_t mExtension = 0;
  uint16_t kStartPt = 0;
  uint16_t mStartPt = 0;
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  T padValue{};
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
};

// The extents and the filter come packed, and the feature map from SetFmatrix.
struct LoadData3DParamsV2Pro {
  uint16_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;
  uint64_t filterConfig = 0x010101010101;
};

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true;
  bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
  uint16_t repeatStride = 0;
  uint8_t repeatTime = 1;
  uint8_t repeatMode = 0;
  uint8_t reserved = 0;
};

}  // namespace AscendC

namespace pemsim {

// Indexed by FmatrixMode.
inline uint64_t feature_maps[2];

}  // namespace pemsim

namespace AscendC {

PEMSIM_INLINE void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[PAD_SIZE],
                              FmatrixMode fmatrixMode) {
  pemsim::RequireWithin<pemsim::FieldLimit::kFeatureMapSide>(l1H);
  pemsim::RequireWithin<pemsim::FieldLimit::kFeatureMapSide>(l1W);
  pemsim::feature_maps[static_cast<int>(fmatrixMode)] =
      pemsim::Pack<16>(l1W, l1H, pemsim::Pack<8>(padList[0], padList[1], padList[2], padList[3]));
}

template <class T>
PEMSIM_INLINE void SetLoadDataPaddingValue(T padValue) {
  pemsim::SetControl<pemsim::Control::kLoadPadding>(pemsim::BitsOf(padValue));
}

PEMSIM_INLINE void SetLoadDataRepeat(const LoadDataRepeatParam& params) {
  pemsim::SetControl<pemsim::Control::kLoadRepeat>(
      pemsim::Pack<16>(params.repeatStride, pemsim::Pack<8>(params.repeatTime, params.repeatMode)));
}

PEMSIM_INLINE void SetLoadDataBoundary(uint32_t boundaryValue) {
  if (boundaryValue != 0) pemsim::RequireWithin<pemsim::FieldLimit::kLoadBoundary>(boundaryValue);
  pemsim::SetControl<pemsim::Control::kLoadBoundary>(boundaryValue);
}

template <class T>
PEMSIM_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            const LoadData3DParamsV2Pro& params) {
  const auto extent = [&](int index) __attribute__((always_inline)) {
    return params.extConfig >> (16 * index) & 0xFFFF;
  };
  pemsim::SetControl<pemsim::Control::kFeatureMap>(pemsim::feature_maps[params.fMatrixCtrl]);
#define PEMSIM_LOAD_3D(opcode)                                                                               \
  pemsim::Emit<pemsim::Opcode::opcode, T>(dst.GetPhyAddr(), src.GetPhyAddr(), params.channelSize, extent(0), \
                                          extent(1), extent(2), extent(3), params.filterConfig,              \
                                          pemsim::FlagIf(params.enTranspose, pemsim::kLoadTransposes) |      \
                                              pemsim::FlagIf(params.filterSizeW, pemsim::kLoadWideFilter) |  \
                                              pemsim::FlagIf(params.filterSizeH, pemsim::kLoadTallFilter))
  if (dst.hardware() == Hardware::L0A) return PEMSIM_LOAD_3D(kL1ToL0AIm2col);
  if (dst.hardware() == Hardware::L0B) return PEMSIM_LOAD_3D(kL1ToL0BIm2col);
#undef PEMSIM_LOAD_3D
  pemsim::Unsupported("LoadData: the destination must be at position A2 or B2");
}

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = T>
PEMSIM_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            const LoadData3DParamsV2<U>& params) {
  if constexpr (config.isSetFMatrix)
    SetFmatrix(params.l1H, params.l1W, params.padList, static_cast<FmatrixMode>(params.fMatrixCtrl));
  if constexpr (config.isSetPadding) SetLoadDataPaddingValue(params.padValue);
  LoadData(dst, src,
           LoadData3DParamsV2Pro{
               params.channelSize, params.enTranspose, params.enSmallK, params.filterSizeW,
               params.filterSizeH, params.fMatrixCtrl,
               pemsim::Pack<16>(params.kExtension, params.mExtension, params.kStartPt, params.mStartPt),
               pemsim::Pack<8>(params.strideW, params.strideH, params.filterW, params.filterH,
                               params.dilationFilterW, params.dilationFilterH)});
}

}  // namespace AscendC
