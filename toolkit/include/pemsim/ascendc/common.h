// Positions, constants and the kind of core.
#pragma once

#include <initializer_list>

#include "../builtins.h"
#include "../positions.h"

#define ASCEND_IS_AIV constexpr(::g_coreType == ::AscendC::AIV)
#define ASCEND_IS_AIC constexpr(::g_coreType == ::AscendC::AIC)

// On a card these check nothing either.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define PRINTF printf

namespace AscendC {

using ::printf;

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;
constexpr int32_t BYTE_PER_C0 = 32;
constexpr int32_t BYTE_PER_FRACTAL = 512;
constexpr int32_t C0_NUM_PER_FRACTAL = 16;
constexpr int32_t B32_BYTE_SIZE = 4;
constexpr int32_t B16_BYTE_SIZE = 2;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr uint32_t ONE_BLK_FLOAT_NUM = 8;
constexpr uint32_t ONE_BLK_HALF_NUM = 16;
constexpr uint32_t ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr uint16_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint16_t DEFAULT_DATA_COPY_STRIDE = 0;
// Kernels need these when they compile, so they are Atlas A2's whatever the config says.
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024 - 128;
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0C_SIZE = 128 * 1024;
constexpr uint64_t FULL_MASK = UINT64_MAX;
constexpr uint64_t MASK_PLACEHOLDER = 0;

enum class TPosition : uint8_t {
  PEMSIM_POSITIONS,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX,
};
using QuePosition = TPosition;

// In the order of the simulator's spaces.
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

template <class A, class B>
struct IsSameType {
  static constexpr bool value = __is_same(A, B);
};

template <class T>
struct SizeOfBits {
  static constexpr uint32_t value = __is_same(T, int4b_t) ? 4 : 8 * sizeof(T);
};

template <class T>
using PrimT = pemsim::Given<T>;

}  // namespace AscendC

#if defined(__DAV_C220_CUBE__)
constexpr int32_t g_coreType = AscendC::AIC;
#elif defined(__DAV_C220_VEC__)
constexpr int32_t g_coreType = AscendC::AIV;
#else
constexpr int32_t g_coreType = AscendC::MIX;
#endif

namespace pemsim {

using AscendC::Hardware;
using AscendC::TPosition;

constexpr uint32_t kBlock = 32;

PEMSIM_INLINE constexpr Hardware HardwareOf(TPosition position) {
  switch (position) {
    case TPosition::GM:
      return Hardware::GM;
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::SPM:
    case TPosition::TSCM:
      return Hardware::L1;
    case TPosition::A2:
      return Hardware::L0A;
    case TPosition::B2:
      return Hardware::L0B;
    case TPosition::CO1:
      return Hardware::L0C;
    case TPosition::C2:
      return Hardware::BIAS;
    case TPosition::C2PIPE2GM:
    case TPosition::C2PIPE2LOCAL:
      return Hardware::FIXBUF;
    default:
      return Hardware::UB;
  }
}

template <class T, class Count>
PEMSIM_INLINE constexpr Count BytesOf(Count elements) {
  return __is_same(Given<T>, AscendC::int4b_t) ? elements / 2
                                               : elements * static_cast<Count>(sizeof(Given<T>));
}

template <class T>
PEMSIM_INLINE constexpr uint32_t ElementsIn(uint32_t bytes) {
  return __is_same(Given<T>, AscendC::int4b_t) ? bytes * 2 : bytes / static_cast<uint32_t>(sizeof(Given<T>));
}

PEMSIM_INLINE constexpr uint32_t WholeBlocks(uint32_t bytes) {
  return (bytes + kBlock - 1) / kBlock * kBlock;
}

[[noreturn]] PEMSIM_INLINE void Unsupported(const char* message) { Trap<TrapKind::kUnsupported>(message); }

}  // namespace pemsim
