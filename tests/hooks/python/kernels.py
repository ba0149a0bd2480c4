"""The kernels that the tests launch."""

import functools

import pemsim

SCALE = """
#include "kernel_operator.h"

template <class T, int kCount>
__global__ __vector__ void scale(__gm__ T* x, __gm__ T* y, T factor) {
  PEMSIM_REGION("whole");
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, kCount * sizeof(T));
  const AscendC::LocalTensor<T> tile = buffer.Get<T>();
  AscendC::GlobalTensor<T> in, out;
  in.SetGlobalBuffer(x + AscendC::GetBlockIdx() * kCount);
  out.SetGlobalBuffer(y + AscendC::GetBlockIdx() * kCount);
  AscendC::DataCopy(tile, in, kCount);
  AscendC::PipeBarrier<PIPE_ALL>();
  AscendC::Muls(tile, tile, factor, kCount);  // </iframe> & "text"
  AscendC::PipeBarrier<PIPE_ALL>();
  AscendC::DataCopy(out, tile, kCount);
}
"""


@functools.lru_cache(maxsize=None)
def scale():
    """Each block takes 64 floats."""
    return pemsim.compile(SCALE, "scale<float, 64>")
