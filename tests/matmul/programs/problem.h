// A seeded multiplication in device memory, its tiling, and a check against a plain scalar product.
#pragma once

#include <cstring>
#include <string>

#include "examples/example.h"
#include "lib/matmul_intf.h"
#include "tiling/tiling_api.h"

namespace check {

using AscendC::GlobalTensor, AscendC::LocalTensor, AscendC::MatmulType, AscendC::TPosition;

template <class T, CubeFormat kFormat = CubeFormat::ND>
using InGm = MatmulType<TPosition::GM, kFormat, T, true>;

struct Arguments {
  uint8_t *a, *b, *bias, *c, *scales;
  TCubeTiling tiling;
  bool transposes_a, transposes_b;
  int mode;
};

template <class T>
__aicore__ GlobalTensor<T> Global(uint8_t* address, int64_t offset = 0) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<T*>(address));
  return tensor[offset];
}

// One core's part of C.
struct Part {
  int row, column, first_k, rows, columns, depth;
};

__aicore__ inline Part PartOf(const TCubeTiling& tiling, int core) {
  const int along_m = (tiling.M + tiling.singleCoreM - 1) / tiling.singleCoreM;
  const int along_n = (tiling.N + tiling.singleCoreN - 1) / tiling.singleCoreN;
  const int row = core % along_m * tiling.singleCoreM;
  const int column = core / along_m % along_n * tiling.singleCoreN;
  const int first_k = core / along_m / along_n * tiling.singleCoreK;
  const auto clipped = [](int left, int single) { return left < single ? left : single; };
  return {row,
          column,
          first_k,
          clipped(tiling.M - row, tiling.singleCoreM),
          clipped(tiling.N - column, tiling.singleCoreN),
          clipped(tiling.Ka - first_k, tiling.singleCoreK)};
}

// Gives an object its part of ND inputs, and returns its part of an ND result.
template <class Object>
__aicore__ GlobalTensor<typename Object::DstT> Feed(Object& mm, const Arguments& in, const Part& part) {
  using T = typename Object::SrcAT;
  const TCubeTiling& tiling = in.tiling;
  mm.SetTail(part.rows, part.columns, part.depth);
  mm.SetTensorA(Global<T>(in.a, in.transposes_a ? part.first_k * tiling.M + part.row
                                                : part.row * tiling.Ka + part.first_k),
                in.transposes_a);
  mm.SetTensorB(Global<T>(in.b, in.transposes_b ? part.column * tiling.Kb + part.first_k
                                                : part.first_k * tiling.N + part.column),
                in.transposes_b);
  if (tiling.isBias != 0) mm.SetBias(Global<typename Object::BiasT>(in.bias, part.column));
  return Global<typename Object::DstT>(in.c, part.row * tiling.N + part.column);
}

inline unsigned seed = 1;
inline int Random(int least, int most) {
  seed = seed * 1664525 + 1013904223;
  return least + static_cast<int>((seed >> 8) % static_cast<unsigned>(most - least + 1));
}

struct Shape {
  int m, n, k;
  bool transposes_a = false, transposes_b = false, has_bias = false;
  int cores = 1, base_m = -1, base_n = -1, base_k = -1;
  bool n_first = false, splits_k = false;
};

// Every transposition comes round in four turns.
inline Shape RandomShape(int turn, int unit = 1, int base_unit = 16) {
  Shape shape = {Random(1, 200 / unit) * unit,
                 Random(1, 200 / unit) * unit,
                 Random(1, 400 / unit) * unit,
                 turn % 2 != 0,
                 turn / 2 % 2 != 0,
                 Random(0, 1) != 0,
                 Random(1, 4)};
  shape.n_first = Random(0, 1) != 0;
  if (Random(0, 3) == 0) return shape;
  shape.base_m = Random(1, 64 / base_unit) * base_unit;
  shape.base_n = Random(1, 64 / base_unit) * base_unit;
  shape.base_k = Random(1, 64 / base_unit) * base_unit;
  return shape;
}

// Any steps and depths that fit must give the same values.
inline void Shuffle(TCubeTiling& tiling) {
  if (tiling.baseM > 64 || tiling.baseN > 64 || tiling.baseK > 64) return;
  const int k_blocks = (tiling.singleCoreK + tiling.baseK - 1) / tiling.baseK;
  const auto pick = [&](int& step, int& step_k, int& depth) {
    step_k = Random(1, k_blocks < 4 ? k_blocks : 4);
    step = step_k == k_blocks && k_blocks < 4 ? Random(1, 2) : 1;
    depth = step * step_k * Random(1, 2);
  };
  pick(tiling.stepM, tiling.stepKa, tiling.depthA1);
  pick(tiling.stepN, tiling.stepKb, tiling.depthB1);
  tiling.dbL0A = tiling.dbL0B = Random(1, 2);
  tiling.dbL0C = Random(1, 2);
}

template <class T>
constexpr matmul_tiling::DataType kDataType = __is_same(T, float)        ? matmul_tiling::DataType::DT_FLOAT
                                              : __is_same(T, half)       ? matmul_tiling::DataType::DT_FLOAT16
                                              : __is_same(T, bfloat16_t) ? matmul_tiling::DataType::DT_BF16
                                              : __is_same(T, int32_t)    ? matmul_tiling::DataType::DT_INT32
                                              : __is_same(T, int8_t)     ? matmul_tiling::DataType::DT_INT8
                                                                         : matmul_tiling::DataType::DT_INT4;

inline example::Device& Device() {
  static example::Device device;
  return device;
}

inline int failures = 0;
inline void Expect(bool holds, const std::string& what) {
  std::printf("%s: %s\n", holds ? "ok" : "FAILED", what.c_str());
  if (!holds) ++failures;
}

inline std::vector<int> RandomValues(int count) {
  std::vector<int> values(count);
  for (int& value : values) value = Random(-3, 3);
  return values;
}

template <class T>
uint8_t* Upload(const std::vector<int>& values) {
  std::vector<uint8_t> bytes(values.size() * sizeof(T) + 512);
  for (size_t i = 0; i < values.size(); ++i) {
    if constexpr (__is_same(T, AscendC::int4b_t)) {
      bytes[i / 2] |= (values[i] & 15) << (i % 2 * 4);
    } else {
      const T value = static_cast<T>(static_cast<float>(values[i]));
      std::memcpy(&bytes[i * sizeof(T)], &value, sizeof(T));
    }
  }
  return Device().Upload(bytes);
}

// Where an element lies in a matrix that is stored as columns `width` wide.
inline int NzIndex(int row, int column, int rows, int width) {
  return (column / width * rows + row) * width + column % width;
}

// Small whole numbers, so that every sum is exact. C starts as kUntouched, and has a guard row.
template <class T, class Out, class Bias>
struct Problem {
  static constexpr int kUntouched = 77;

  explicit Problem(const Shape& given, int matrices = 1)
      : shape(given),
        a(RandomValues(matrices * given.m * given.k)),
        b(RandomValues(matrices * given.k * given.n)),
        bias(RandomValues(matrices * given.n)),
        size((matrices * given.m + 1) * given.n) {
    in = {Upload<T>(a),
          Upload<T>(b),
          Upload<Bias>(bias),
          Upload<Out>(std::vector<int>(size, kUntouched)),
          nullptr,
          {},
          shape.transposes_a,
          shape.transposes_b,
          0};
    namespace host = matmul_tiling;
    planner.SetDim(shape.cores);
    planner.SetAType(host::TPosition::GM, host::CubeFormat::ND, kDataType<T>, shape.transposes_a);
    planner.SetBType(host::TPosition::GM, host::CubeFormat::ND, kDataType<T>, shape.transposes_b);
    planner.SetCType(host::TPosition::GM, host::CubeFormat::ND, kDataType<Out>);
    planner.SetShape(shape.m, shape.n, shape.k);
    planner.SetFixSplit(shape.base_m, shape.base_n, shape.base_k);
    planner.SetTraverse(shape.n_first ? host::MatrixTraverse::FIRSTN : host::MatrixTraverse::FIRSTM);
    planner.EnableBias(shape.has_bias);
    planner.EnableMultiCoreSplitK(shape.splits_k);
    if (sizeof(T) == 1) planner.SetDequantType(host::DequantType::TENSOR);
    Plan();
  }

  void Plan() {
    if (planner.GetTiling(in.tiling) != 0) std::exit(EXIT_FAILURE);
  }

  int Product(int row, int column) const {
    int sum = shape.has_bias ? bias[column] : 0;
    for (int k = 0; k < shape.k; ++k) {
      sum += a[shape.transposes_a ? k * shape.m + row : row * shape.k + k] *
             b[shape.transposes_b ? column * shape.k + k : k * shape.n + column];
    }
    return sum;
  }

  // `expected` gives the value at an index of C.
  template <class Expected>
  void CheckEach(const char* name, Expected expected) const {
    const std::vector<Out> c = Device().Download(reinterpret_cast<Out*>(in.c), size);
    int wrong = 0;
    while (wrong < size && c[wrong] == static_cast<Out>(static_cast<float>(
                                           wrong < size - shape.n ? expected(wrong) : kUntouched)))
      ++wrong;
    char text[200];
    std::snprintf(text, sizeof(text),
                  "%s, mode %d, %dx%dx%d in blocks of %dx%dx%d, transposes %d%d: %d of %d right", name,
                  in.mode, shape.m, shape.n, shape.k, in.tiling.baseM, in.tiling.baseN, in.tiling.baseK,
                  shape.transposes_a, shape.transposes_b, wrong, size);
    Expect(wrong == size, text);
  }

  void Check(const char* name, int offset = 0) const {
    CheckEach(name, [&](int i) { return Product(i / shape.n, i % shape.n) + offset; });
  }

  Shape shape;
  std::vector<int> a, b, bias;
  int size;
  matmul_tiling::MultiCoreMatmulTiling planner;
  Arguments in;
};

inline int Verdict() {
  std::printf("%s\n", failures == 0 ? "all right" : "some wrong");
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace check
