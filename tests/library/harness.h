// Runs a library call on a copy of host memory in UB, and compares what it wrote with a reference.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>
#include <random>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"
#include "tiling/tiling_api.h"

namespace asc = AscendC;

constexpr uint32_t kSlotBytes = 12 * 1024;
constexpr uint32_t kSlots = 9;
constexpr uint32_t kMemoryBytes = 176 * 1024;

// What a case sees: tensors of T, the temporary buffer, and numbers from the host.
template <class T>
struct Slots {
  asc::LocalTensor<uint8_t> memory;
  asc::LocalTensor<uint8_t> tmp;
  const uint32_t* numbers;
  asc::GlobalTensor<T> global;

  template <class U = T>
  __aicore__ inline asc::LocalTensor<U> As(uint32_t slot, uint32_t count = 0) const {
    asc::LocalTensor<U> tensor = memory[slot * kSlotBytes].template ReinterpretCast<U>();
    if (count != 0) tensor.SetSize(count);
    return tensor;
  }
  __aicore__ inline asc::LocalTensor<T> operator[](uint32_t slot) const { return As(slot); }
  template <class Struct>
  __aicore__ inline const Struct& Given() const {
    return *reinterpret_cast<const Struct*>(numbers);
  }
};

struct Arguments {
  uint32_t tmp_bytes;
  alignas(uint64_t) uint32_t numbers[40];
};

#define CASE(Name, ...)                                    \
  struct Name {                                            \
    template <class T>                                     \
    static __aicore__ inline void Run(const Slots<T>& s) { \
      __VA_ARGS__;                                         \
    }                                                      \
  }

// With a temporary buffer, no UB is left free, so a call that outgrows the buffer fails.
template <class Case, class T>
__global__ __vector__ void run_case(GM_ADDR memory, Arguments arguments) {
  asc::TPipe pipe;
  asc::TBuf<> buffer;
  pipe.InitBuffer(buffer, arguments.tmp_bytes == 0 ? kMemoryBytes : 192 * 1024);
  asc::GlobalTensor<uint8_t> global;
  global.SetGlobalBuffer(memory);
  const asc::LocalTensor<uint8_t> local = buffer.Get<uint8_t>();
  asc::DataCopy(local, global, kMemoryBytes);
  asc::SetFlag<asc::HardEvent::MTE2_V>(EVENT_ID0);
  asc::WaitFlag<asc::HardEvent::MTE2_V>(EVENT_ID0);
  Case::Run(Slots<T>{local, buffer.GetWithOffset<uint8_t>(arguments.tmp_bytes, kSlots * kSlotBytes),
                     arguments.numbers, global.ReinterpretCast<T>()});
  asc::SetFlag<asc::HardEvent::V_MTE3>(EVENT_ID0);
  asc::WaitFlag<asc::HardEvent::V_MTE3>(EVENT_ID0);
  asc::DataCopy(global, local, kMemoryBytes);
}

using Numbers = std::vector<double>;

template <class T>
constexpr double kTolerance = std::is_integral_v<T>     ? 0
                              : sizeof(T) == 4          ? 4e-6
                              : std::is_same_v<T, half> ? 1.5e-3
                                                        : 8e-3;

struct Sizes {
  uint32_t most = 0;
  uint32_t least = 0;
};
#define SIZES(Function, ...)                             \
  [&] {                                                  \
    Sizes sizes;                                         \
    asc::Function(__VA_ARGS__, sizes.most, sizes.least); \
    return sizes;                                        \
  }()

inline ge::Shape Shape(const std::vector<int64_t>& dims) { return ge::Shape(dims); }

class Bench {
 public:
  Bench() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(reinterpret_cast<void**>(&device_), kMemoryBytes, ACL_MEM_MALLOC_HUGE_FIRST);
  }

  // Returns the values as T holds them.
  template <class T>
  Numbers Set(uint32_t slot, Numbers values) {
    for (size_t i = 0; i < values.size(); ++i) {
      const T value = Narrow<T>(values[i]);
      std::memcpy(&input_[slot * kSlotBytes + i * sizeof(T)], &value, sizeof(T));
      values[i] = Wide(value);
    }
    return values;
  }

  // Starts with `edges`.
  template <class T>
  Numbers Random(uint32_t slot, size_t count, double low, double high, Numbers edges = {}) {
    while (edges.size() < count) edges.push_back(std::uniform_real_distribution(low, high)(random_));
    return Set<T>(slot, edges);
  }

  // Runs the case with the least, the most and no temporary buffer, and calls `check` after each.
  template <class Case, class T, class Given>
  void Run(const char* name, const Sizes& sizes, const Given& given, const std::function<void()>& check) {
    static_assert(sizeof(Given) <= sizeof(Arguments::numbers));
    name_ = name;
    for (const uint32_t bytes : {sizes.least, std::min(sizes.most, kMemoryBytes - kSlots * kSlotBytes), 0U}) {
      Arguments arguments{tmp_bytes_ = bytes, {}};
      std::memcpy(arguments.numbers, &given, sizeof(Given));
      aclrtMemcpy(device_, kMemoryBytes, input_.data(), kMemoryBytes, ACL_MEMCPY_HOST_TO_DEVICE);
#ifdef __clang_analyzer__  // The linter reads plain C++.
      run_case<Case, T>(device_, arguments);
#else
      run_case<Case, T><<<1, nullptr, nullptr> > >(device_, arguments);
#endif
      if (aclrtSynchronizeDevice() != ACL_SUCCESS) Fail("the launch failed");
      aclrtMemcpy(output_.data(), kMemoryBytes, device_, kMemoryBytes, ACL_MEMCPY_DEVICE_TO_HOST);
      const size_t end = kSlots * kSlotBytes + bytes;
      if (std::memcmp(&output_[end], &input_[end], kMemoryBytes - end) != 0)
        Fail("it wrote beyond its buffer");
      check();
    }
  }

  // Element (row, column) of the slot is expected(row, column). The error allowed is relative, down to
  // `floor`.
  template <class T>
  void Expect(uint32_t slot, uint32_t rows, uint32_t pitch, uint32_t columns,
              const std::function<double(uint32_t, uint32_t)>& expected, double floor = 1,
              double tolerance = kTolerance<T>) {
    for (uint32_t i = 0; i < rows * columns; ++i) {
      T value;
      std::memcpy(&value, &output_[slot * kSlotBytes + (i / columns * pitch + i % columns) * sizeof(T)],
                  sizeof(T));
      const double got = Wide(value);
      const double want = Wide(Narrow<T>(expected(i / columns, i % columns)));
      if (got == want || (std::isnan(got) && std::isnan(want))) continue;
      if (std::isfinite(want) && std::abs(got - want) <= tolerance * std::max(floor, std::abs(want)))
        continue;
      std::printf("slot %u, row %u, column %u is %.9g and not %.9g: ", slot, i / columns, i % columns, got,
                  want);
      Fail("wrong value");
      return;
    }
    ++checks_;
  }

  // Also that nothing follows the `count` elements.
  template <class T>
  void ExpectAll(uint32_t slot, uint32_t count, const std::function<double(uint32_t)>& expected,
                 double floor = 1, double tolerance = kTolerance<T>) {
    Expect<T>(slot, 1, 0, count, [&](uint32_t, uint32_t i) { return expected(i); }, floor, tolerance);
    const size_t end = slot * kSlotBytes + count * sizeof(T);
    if (std::memcmp(&output_[end], &input_[end], kSlotBytes - count * sizeof(T)) != 0)
      Fail("it wrote beyond its result");
  }

  int Finish() const {
    std::printf("%d right, %d wrong\n", checks_, failures_);
    return failures_ == 0 && checks_ > 0 ? 0 : 1;
  }

 private:
  template <class T>
  static T Narrow(double value) {
    if constexpr (std::is_integral_v<T>) return static_cast<T>(static_cast<int64_t>(value));
    return static_cast<T>(static_cast<float>(value));
  }
  template <class T>
  static double Wide(T value) {
    if constexpr (std::is_integral_v<T>) return value;
    return static_cast<float>(value);
  }

  void Fail(const char* why) {
    std::printf("%s with %u temporary bytes: %s\n", name_, tmp_bytes_, why);
    ++failures_;
  }

  // 0x7f bytes are huge or NaN in every floating type, so padding that leaks into a result shows.
  std::vector<uint8_t> input_ = std::vector<uint8_t>(kMemoryBytes, 0x7f);
  std::vector<uint8_t> output_ = std::vector<uint8_t>(kMemoryBytes);
  std::mt19937 random_{1};
  uint8_t* device_ = nullptr;
  const char* name_ = "";
  uint32_t tmp_bytes_ = 0;
  int checks_ = 0;
  int failures_ = 0;
};

inline double SumOf(uint32_t count, const std::function<double(uint32_t)>& term) {
  double sum = 0;
  for (uint32_t i = 0; i < count; ++i) sum += term(i);
  return sum;
}
