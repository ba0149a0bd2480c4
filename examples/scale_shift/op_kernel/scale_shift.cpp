// z = scale * x + y. Tiling key 1 has whole tiles only; key 2 has a ragged last one.
#include "kernel_operator.h"

template <class T, bool kRagged>
class ScaleShift {
 public:
  __aicore__ ScaleShift(GM_ADDR x, GM_ADDR y, GM_ADDR z, const ScaleShiftTiling& tiling) : tiling_(tiling) {
    x_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    z_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(z));
    pipe_.InitBuffer(in_, 2, 2 * tiling.tile_length * sizeof(T));
    pipe_.InitBuffer(out_, 2, tiling.tile_length * sizeof(T));
  }

  __aicore__ void Run() {
    const uint32_t begin = AscendC::GetBlockIdx() * tiling_.block_length;
    const uint32_t end = min(begin + tiling_.block_length, tiling_.length);
    for (uint32_t at = begin; at < end; at += tiling_.tile_length)
      Tile(at, kRagged ? min(tiling_.tile_length, end - at) : tiling_.tile_length);
  }

 private:
  __aicore__ void Tile(uint32_t at, uint32_t count) {
    const AscendC::DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    AscendC::LocalTensor<T> both = in_.template AllocTensor<T>();
    AscendC::DataCopyPad(both, x_[at], bytes, {});
    AscendC::DataCopyPad(both[tiling_.tile_length], y_[at], bytes, {});
    in_.EnQue(both);

    both = in_.template DeQue<T>();
    AscendC::LocalTensor<T> sum = out_.template AllocTensor<T>();
    AscendC::Muls(sum, both, static_cast<T>(tiling_.scale), count);
    AscendC::Add(sum, sum, both[tiling_.tile_length], count);
    in_.FreeTensor(both);
    out_.EnQue(sum);

    sum = out_.template DeQue<T>();
    AscendC::DataCopyPad(z_[at], sum, bytes);
    out_.FreeTensor(sum);
  }

  const ScaleShiftTiling& tiling_;
  AscendC::TPipe pipe_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> in_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> out_;
  AscendC::GlobalTensor<T> x_, y_, z_;
};

extern "C" __global__ __aicore__ void scale_shift(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  GET_TILING_DATA(data, tiling);
  if (TILING_KEY_IS(1)) {
    ScaleShift<DTYPE_X, false>(x, y, z, data).Run();
  } else if (TILING_KEY_IS(2)) {
    ScaleShift<DTYPE_X, true>(x, y, z, data).Run();
  }
}
