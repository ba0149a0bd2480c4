// total += OFFSET + bias + the weighted sum of a list of tensors.
#include "keys.h"
#include "lib/math/a_header_of_some_release.h"

template <class T, bool HAS_BIAS>
__global__ __aicore__ void accumulate(GM_ADDR parts, GM_ADDR bias, GM_ADDR total, GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(AccumulateTiling);
  GET_TILING_DATA(data, tiling);
  const AscendC::ListTensorDesc list(parts);
  for (int64_t i = 0; i < data.length; ++i) {
    T& sum = reinterpret_cast<T*>(total)[i];
    sum += OFFSET + (HAS_BIAS ? *reinterpret_cast<T*>(bias) : 0);
    for (uint32_t part = 0; part < list.GetSize(); ++part) sum += data.weights[part] * list.GetDataPtr<T>(part)[i];
  }
}
