// Writing results out of L0C.
#pragma once

#include "copy.h"
#include "cube.h"

namespace AscendC {

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
  FixpipeParamsV220() = default;
  PEMSIM_INLINE constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t sourceStride,
                                            uint32_t destinationStride, bool relu,
                                            QuantMode_t quantization = NoQuant, int64_t scale = 0,
                                            uint16_t matrices = 1, uint16_t srcMatrixStride = 0,
                                            uint16_t dstMatrixStride = 0, uint8_t unit = 0)
      : nSize(columns),
        mSize(rows),
        srcStride(sourceStride),
        dstStride(destinationStride),
        quantPre(quantization),
        deqScalar(scale),
        ndNum(matrices),
        srcNdStride(srcMatrixStride),
        dstNdStride(dstMatrixStride),
        reluEn(relu),
        unitFlag(unit) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint16_t dstNdStride = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};

struct QuantParams {
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
};

struct Nz2NdParams {
  bool nz2ndEn = false;
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint16_t dstNdStride = 0;
  uint16_t originalNSize = 0;
};

// The earlier form. A burst is one column of fractals, and lengths and gaps count blocks. Into ND,
// `dstStride` is the length of a row.
template <class T>
struct FixpipeParams {
  FixpipeParams() = default;
  PEMSIM_INLINE constexpr FixpipeParams(uint16_t bursts, uint16_t length, uint16_t sourceStride,
                                        uint32_t destinationStride)
      : cburstNum(bursts), burstLen(length), srcStride(sourceStride), dstStride(destinationStride) {}

  uint16_t cburstNum = 0;
  uint16_t burstLen = 1;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  QuantParams quantParams;
  bool reluEn = false;
  Nz2NdParams nz2ndParams;
  uint8_t unitFlag = 0;
};

struct DataCopyCO12DstParams {
  DataCopyCO12DstParams() = default;
  PEMSIM_INLINE constexpr DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t destinationStride,
                                                uint16_t sourceStride, QuantMode_t quantization, uint8_t relu,
                                                bool splits, bool rowMajor)
      : nSize(columns),
        mSize(rows),
        dstStride(destinationStride),
        srcStride(sourceStride),
        quantPre(quantization),
        reluPre(relu),
        channelSplit(splits),
        nz2ndEn(rowMajor) {}

  uint8_t sid = 0;
  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint32_t dstStride = 0;
  uint16_t srcStride = 0;
  uint8_t unitFlag = 0;
  uint8_t clipReluPre = 0;
  uint8_t eltWiseOp = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
};

}  // namespace AscendC

namespace pemsim {

// What SetFixpipeNz2ndFlag last set.
struct MatrixList {
  uint16_t count = 1;
  uint16_t src_stride = 0;
  uint16_t dst_stride = 0;
};
inline MatrixList fixpipe_matrices;

// Where the scales of the columns lie in the fixpipe buffer.
inline uint32_t fixpipe_table;

template <class T>
PEMSIM_INLINE uint64_t AddressOf(const AscendC::GlobalTensor<T>& tensor) {
  return tensor.address;
}
template <class T>
PEMSIM_INLINE uint64_t AddressOf(const AscendC::LocalTensor<T>& tensor) {
  if (tensor.hardware() != Hardware::L1) Unsupported("L0C can be written only to global memory and L1");
  return tensor.GetPhyAddr();
}

// Writes `n` columns from `first` on, which is a multiple of 32.
template <template <class> class Tensor, class T, class U>
PEMSIM_INLINE void DrainColumns(const Tensor<T>& dst, const AscendC::LocalTensor<U>& src,
                                const AscendC::FixpipeParamsV220& params, bool row_major, uint32_t first,
                                uint32_t n) {
  constexpr Opcode kOpcode =
      __is_same(Tensor<T>, AscendC::GlobalTensor<T>) ? Opcode::kL0CToGm : Opcode::kL0CToL1;
  const uint32_t width = sizeof(T) == 1 ? 32 : params.isChannelSplit ? 8 : 16;
  const uint64_t skipped =
      row_major ? first * sizeof(T) : uint64_t{first / width} * params.dstStride * kBlock;
  Emit<kOpcode, T, U>(AddressOf(dst) + skipped, src.GetPhyAddr(first * params.srcStride), n, params.mSize,
                      params.srcStride, params.dstStride, params.ndNum, params.srcNdStride,
                      params.dstNdStride,
                      FlagIf(row_major, kFixpipeRowMajor) | FlagIf(params.reluEn, kFixpipeRelu) |
                          FlagIf(params.isChannelSplit, kFixpipeSplitsChannels),
                      params.quantPre, params.unitFlag);
}

// Columns of bytes are merged in pairs, so an odd last one goes by itself.
template <class Dst, class U>
PEMSIM_INLINE void Drain(const Dst& dst, const AscendC::LocalTensor<U>& src,
                         const AscendC::FixpipeParamsV220& params, bool row_major, uint32_t first,
                         uint32_t n) {
  const bool odd = sizeof(typename Dst::PrimType) == 1 && !row_major && n > 32 && (n + 15) / 16 % 2 == 1;
  const uint32_t paired = odd ? (n - 1) / 32 * 32 : n;
  DrainColumns(dst, src, params, row_major, first, paired);
  if (!odd) return;
  SetControl<Control::kFixpipeTable>(fixpipe_table + paired * sizeof(uint64_t));
  DrainColumns(dst, src, params, row_major, first + paired, n - paired);
  SetControl<Control::kFixpipeTable>(fixpipe_table);
}

template <class Dst, class U>
PEMSIM_INLINE void DrainWithScale(const Dst& dst, const AscendC::LocalTensor<U>& src,
                                  const AscendC::FixpipeParamsV220& params, bool row_major) {
  if (params.quantPre > F322BF16) SetControl<Control::kFixpipeScale>(params.deqScalar);
  Drain(dst, src, params, row_major, 0, params.nSize);
}

// The scales pass through the fixpipe buffer, as many at a time as it is sure to hold.
template <class Dst, class U>
PEMSIM_INLINE void DrainWithTable(const Dst& dst, const AscendC::LocalTensor<U>& src, uint64_t scales,
                                  const AscendC::FixpipeParamsV220& params, bool row_major) {
  constexpr uint32_t kColumns = 256;
  SetControl<Control::kFixpipeTable>(fixpipe_table = 0);
  for (uint32_t first = 0; first < params.nSize; first += kColumns) {
    const uint32_t n = min(kColumns, params.nSize - first);
    pipe_barrier(PIPE_FIX);
    EmitCopy<Opcode::kL1ToFixpipe, uint64_t>(0, scales + first * sizeof(uint64_t),
                                             {1, WholeBlocks(n * sizeof(uint64_t)) / kBlock, 0, 0});
    pipe_barrier(PIPE_FIX);
    Drain(dst, src, params, row_major, first, n);
  }
}

template <class Dst, class U>
PEMSIM_INLINE void DrainAsSet(const Dst& dst, const AscendC::LocalTensor<U>& src,
                              const AscendC::DataCopyCO12DstParams& copy) {
  AscendC::FixpipeParamsV220 params(copy.nSize, copy.mSize, copy.srcStride, copy.dstStride, copy.reluPre != 0,
                                    copy.quantPre, 0, fixpipe_matrices.count, fixpipe_matrices.src_stride,
                                    fixpipe_matrices.dst_stride, copy.unitFlag);
  params.isChannelSplit = copy.channelSplit;
  Drain(dst, src, params, copy.nz2ndEn, 0, copy.nSize);
}

}  // namespace pemsim

namespace AscendC {

#define PEMSIM_FIXPIPE(Dst)                                                                          \
  template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>                           \
  PEMSIM_INLINE void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src,                           \
                             const FixpipeParamsV220& params) {                                      \
    pemsim::DrainWithScale(dst, src, params, config.format == CO2Layout::ROW_MAJOR);                 \
  }                                                                                                  \
  template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR, class S = uint64_t>       \
  PEMSIM_INLINE void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src,                           \
                             const LocalTensor<S>& cbufWorkspace, const FixpipeParamsV220& params) { \
    pemsim::DrainWithTable(dst, src, cbufWorkspace.GetPhyAddr(), params,                             \
                           config.format == CO2Layout::ROW_MAJOR);                                   \
  }                                                                                                  \
  template <class T, class U>                                                                        \
  PEMSIM_INLINE void DataCopy(const Dst<T>& dst, const LocalTensor<U>& src,                          \
                              const DataCopyCO12DstParams& params) {                                 \
    pemsim::DrainAsSet(dst, src, params);                                                            \
  }
PEMSIM_FIXPIPE(GlobalTensor)
PEMSIM_FIXPIPE(LocalTensor)
#undef PEMSIM_FIXPIPE

PEMSIM_INLINE void SetFixpipeNz2ndFlag(uint16_t ndNum, uint16_t srcNdStride, uint16_t dstNdStride) {
  pemsim::fixpipe_matrices = {ndNum, srcNdStride, dstNdStride};
}

PEMSIM_INLINE void SetFixpipePreQuantFlag(uint64_t config) {
  pemsim::SetControl<pemsim::Control::kFixpipeScale>(config);
}

template <class T, bool setRelu = false>
PEMSIM_INLINE void SetFixPipeConfig(const LocalTensor<T>& preData, bool /*isUnitFlag*/ = false) {
  static_assert(!setRelu, "SetFixPipeConfig: this chip has no ReLU tensor");
  pemsim::SetControl<pemsim::Control::kFixpipeTable>(pemsim::fixpipe_table = preData.GetPhyAddr());
}

template <class T>
PEMSIM_INLINE void SetFixPipeConfig(const LocalTensor<T>& /*reluPre*/, const LocalTensor<T>& quantPre,
                                    bool isUnitFlag = false) {
  SetFixPipeConfig(quantPre, isUnitFlag);
}

template <class T, class U, template <class> class Dst>
PEMSIM_INLINE void Fixpipe(const Dst<T>& dst, const LocalTensor<U>& src, const FixpipeParams<U>& old) {
  constexpr uint32_t kBlocksPerRow = BLOCK_CUBE * sizeof(U) / ONE_BLK_SIZE;
  const Nz2NdParams& nd = old.nz2ndParams;
  const uint16_t rows = old.burstLen / kBlocksPerRow;
  const uint16_t columns = nd.nz2ndEn ? nd.originalNSize : old.cburstNum * BLOCK_CUBE;
  const uint16_t src_rows = (rows + old.srcStride / kBlocksPerRow + BLOCK_CUBE - 1) / BLOCK_CUBE * BLOCK_CUBE;
  const uint32_t written_blocks = nd.nz2ndEn ? 0 : rows * BLOCK_CUBE * sizeof(T) / ONE_BLK_SIZE;
  const FixpipeParamsV220 params(columns, rows, src_rows, old.dstStride + written_blocks, old.reluEn,
                                 old.quantParams.quantPre, old.quantParams.deqScalar, nd.ndNum,
                                 nd.srcNdStride, nd.dstNdStride, old.unitFlag);
  pemsim::DrainWithScale(dst, src, params, nd.nz2ndEn);
}

}  // namespace AscendC
