// C = A * B in half precision on cube cores, all three row-major. Each block takes tiles of C in turn.
#pragma once

#include "kernel_operator.h"

// Each side must be a multiple of its tile.
struct MatmulShape {
  uint32_t m;
  uint32_t n;
  uint32_t k;
};

template <uint32_t kTileM, uint32_t kTileN, uint32_t kTileK>
class TiledMatmul {
 public:
  __aicore__ TiledMatmul(AscendC::TPipe& pipe, __gm__ half* a, __gm__ half* b, __gm__ half* c,
                         MatmulShape shape)
      : shape_(shape) {
    a_.SetGlobalBuffer(a);
    b_.SetGlobalBuffer(b);
    c_.SetGlobalBuffer(c);
    pipe.InitBuffer(a1_, 2, sizeof(half) * kTileM * kTileK);
    pipe.InitBuffer(b1_, 2, sizeof(half) * kTileK * kTileN);
    pipe.InitBuffer(a2_, 2, sizeof(half) * kTileM * kTileK);
    pipe.InitBuffer(b2_, 2, sizeof(half) * kTileK * kTileN);
    pipe.InitBuffer(sums_, 1, sizeof(float) * kTileM * kTileN);
  }

  __aicore__ void ComputeTile(uint64_t row, uint64_t column) {
    AscendC::LocalTensor<float> sums = sums_.AllocTensor<float>();
    for (uint64_t k = 0; k < shape_.k; k += kTileK) {
      CopyIn(a_[row * shape_.k + k], b_[k * shape_.n + column]);
      Load();
      Multiply(sums, k == 0);
    }
    sums_.EnQue(sums);
    sums = sums_.DeQue<float>();
    AscendC::Fixpipe(c_[row * shape_.n + column], sums,
                     {kTileN, kTileM, kTileM, shape_.n, false, F322F16, 0, 1, 0, 0, 0});
    sums_.FreeTensor(sums);
  }

 private:
  static constexpr uint32_t kSide = 16;  // Of a fractal.

  // L1 holds each tile as columns that are one fractal wide.
  __aicore__ void CopyIn(const AscendC::GlobalTensor<half>& aTile, const AscendC::GlobalTensor<half>& bTile) {
    const AscendC::LocalTensor<half> a = a1_.AllocTensor<half>();
    AscendC::DataCopy(a, aTile, AscendC::Nd2NzParams(1, kTileM, kTileK, 0, shape_.k, kTileM, 1, 0));
    a1_.EnQue(a);
    const AscendC::LocalTensor<half> b = b1_.AllocTensor<half>();
    AscendC::DataCopy(b, bTile, AscendC::Nd2NzParams(1, kTileK, kTileN, 0, shape_.n, kTileK, 1, 0));
    b1_.EnQue(b);
  }

  // L0A and L0B want rows of fractals, and L0B each fractal transposed.
  __aicore__ void Load() {
    const AscendC::LocalTensor<half> a1 = a1_.DeQue<half>();
    const AscendC::LocalTensor<half> a2 = a2_.AllocTensor<half>();
    for (uint16_t i = 0; i < kTileM / kSide; ++i) {
      AscendC::LoadData(a2[i * kSide * kTileK], a1,
                        AscendC::LoadData2DParams(i, kTileK / kSide, kTileM / kSide, 0, 0, false, 0));
    }
    a2_.EnQue(a2);
    a1_.FreeTensor(a1);
    const AscendC::LocalTensor<half> b1 = b1_.DeQue<half>();
    const AscendC::LocalTensor<half> b2 = b2_.AllocTensor<half>();
    for (uint16_t i = 0; i < kTileK / kSide; ++i) {
      AscendC::LoadData(b2[i * kSide * kTileN], b1,
                        AscendC::LoadData2DParams(i, kTileN / kSide, kTileK / kSide, 0, 0, true, 0));
    }
    b2_.EnQue(b2);
    b1_.FreeTensor(b1);
  }

  __aicore__ void Multiply(const AscendC::LocalTensor<float>& sums, bool first) {
    const AscendC::LocalTensor<half> a = a2_.DeQue<half>();
    const AscendC::LocalTensor<half> b = b2_.DeQue<half>();
    AscendC::Mmad(sums, a, b, AscendC::MmadParams(kTileM, kTileN, kTileK, 0, false, first));
    a2_.FreeTensor(a);
    b2_.FreeTensor(b);
  }

  MatmulShape shape_;
  AscendC::GlobalTensor<half> a_;
  AscendC::GlobalTensor<half> b_;
  AscendC::GlobalTensor<half> c_;
  AscendC::TQue<AscendC::TPosition::A1, 1> a1_;
  AscendC::TQue<AscendC::TPosition::B1, 1> b1_;
  AscendC::TQue<AscendC::TPosition::A2, 1> a2_;
  AscendC::TQue<AscendC::TPosition::B2, 1> b2_;
  AscendC::TQue<AscendC::TPosition::CO1, 1> sums_;
};

template <uint32_t kTileM, uint32_t kTileN, uint32_t kTileK>
__global__ __cube__ void matmul(__gm__ half* a, __gm__ half* b, __gm__ half* c, MatmulShape shape) {
  AscendC::TPipe pipe;
  TiledMatmul<kTileM, kTileN, kTileK> op(pipe, a, b, c, shape);
  const uint64_t across = shape.n / kTileN;
  for (uint64_t tile = AscendC::GetBlockIdx(); tile < shape.m / kTileM * across;
       tile += AscendC::GetBlockNum()) {
    op.ComputeTile(tile / across * kTileM, tile % across * kTileN);
  }
}
