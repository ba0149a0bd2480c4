// The names that Ascend C has without any include. `pemsim cc` includes this before every .asc file.
#pragma once

// Host code counts on these macros, but kernels that are compiled alone define FLT_MAX and INT_MAX for
// themselves.
#ifndef __PEMSIM_NO_HOST__
#include <float.h>
#include <limits.h>
#endif
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "emit.h"

using float16_t = half;
using float32_t = float;

enum pipe_t : uint8_t {
  PIPE_S,
  PIPE_V,
  PIPE_M,
  PIPE_MTE1,
  PIPE_MTE2,
  PIPE_MTE3,
  PIPE_ALL,
  PIPE_FIX = static_cast<uint8_t>(pemsim::PipeCode::kFixpipe),
};

enum event_t : int32_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};

enum QuantMode_t : uint8_t {
  NoQuant,
  F322F16,
  F322BF16,
  DEQF16,
  VDEQF16,
  QF322B8_PRE,
  VQF322B8_PRE,
  REQ8,
  VREQ8,
  // Other chips have these, which portable libraries name.
  QF322F16_PRE,
  VQF322F16_PRE,
  QF322BF16_PRE,
  VQF322BF16_PRE,
};

enum KernelMetaType : uint8_t {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
  // Other chips have these. Here the type is then inferred.
  KERNEL_TYPE_AICORE,
  KERNEL_TYPE_VECTORCORE,
  KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE,
};

#define KERNEL_TASK_TYPE_DEFAULT(type) ::pemsim::Note<::pemsim::NoteKind::kKernelType>(type)

// A tiling that is known ahead of time, as a constant.
template <class T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
  struct Copy {
    uint8_t bytes[sizeof(T)];
  } copy = {};
  for (size_t i = 0; i < sizeof(T); ++i) copy.bytes[i] = bytes[i];
  return __builtin_bit_cast(T, copy);
}

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

PEMSIM_FOLDED void set_flag(pipe_t from, pipe_t to, uint64_t id) {
  pemsim::EmitForPipes(pemsim::Opcode::kSetFlag, pemsim::FlagMode(from, to), id);
}
PEMSIM_FOLDED void wait_flag(pipe_t from, pipe_t to, uint64_t id) {
  pemsim::EmitForPipes(pemsim::Opcode::kWaitFlag, pemsim::FlagMode(from, to), id);
}
PEMSIM_FOLDED void pipe_barrier(pipe_t pipe) { pemsim::EmitForPipes(pemsim::Opcode::kBarrier, pipe); }

// What is left of Atlas A2's buffers for a kernel, whatever the config says.
constexpr uint64_t ASC_UB_SIZE = 192 * 1024 - 256;
constexpr uint64_t ASC_L1_SIZE = 512 * 1024 - 256;

#ifdef __PEMSIM_DEVICE__
// The driver's link script puts these on their fields of the launch frame.
extern "C" const int64_t block_idx;
extern "C" const int64_t block_num;
PEMSIM_INLINE int64_t get_subblockid() { return __pemsim_frame.sub_block_index; }
PEMSIM_INLINE int64_t get_subblockdim() { return __pemsim_frame.sub_block_count; }
#else
static int64_t block_idx = 0;
static int64_t block_num = 1;
inline int64_t get_subblockid() { return 0; }
inline int64_t get_subblockdim() { return 1; }
#endif
static PEMSIM_INLINE int64_t get_block_idx() { return block_idx; }
static PEMSIM_INLINE int64_t get_block_num() { return block_num; }

// The empty pack makes these lose against std's and the user's own versions, instead of being ambiguous.
template <class A, class B, class... None>
constexpr auto min(A a, B b, None... /*none*/) -> __decay(decltype(a < b ? a : b)) {
  return b < a ? b : a;
}

template <class A, class B, class... None>
constexpr auto max(A a, B b, None... /*none*/) -> __decay(decltype(a < b ? a : b)) {
  return a < b ? b : a;
}

template <class T, class... None, pemsim::If<__is_same(T, float) || (__is_integral(T) && __is_signed(T))> = 0>
constexpr T abs(T value, None... /*none*/) {
  return value <= 0 ? 0 - value : value;
}

template <class... None>
constexpr int64_t clz(uint64_t bits, None... /*none*/) {
  return __builtin_clzg(bits, 64);
}

template <class T, class... None, pemsim::If<__is_same(T, float)> = 0>
PEMSIM_INLINE float sqrt(T value, None... /*none*/) {
  return __builtin_sqrtf(value);
}

#ifdef __PEMSIM_DEVICE__
namespace pemsim {

template <class T>
PEMSIM_INLINE uint64_t PrintfArgument(T value) {
  if constexpr (__is_floating_point(T)) {
    return BitsOf(static_cast<double>(value));
  } else if constexpr (__is_integral(T) || __is_enum(T)) {
    return static_cast<uint64_t>(value);
  } else {
    return BitsOf(value);
  }
}

}  // namespace pemsim

// Unlike C's, this one passes half and bfloat16_t as %f expects them.
template <class... Arguments>
PEMSIM_INLINE int printf(const char* format, Arguments... arguments) {
  const uint64_t values[] = {pemsim::PrintfArgument(arguments)..., 0};
  pemsim::Emit<pemsim::Opcode::kPrint>(reinterpret_cast<uint64_t>(format),
                                       reinterpret_cast<uint64_t>(values));
  return 0;
}
#endif
