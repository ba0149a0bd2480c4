// Emits pipe instructions, from the same table that the simulator decodes by.
#pragma once

#include "isa/abi.h"
#include "isa/encoding.h"
#include "isa/rule_ids.h"

using half = _Float16;
using bfloat16_t = __bf16;

namespace AscendC {
// Two of these share a byte in a tensor.
struct int4b_t {
  int8_t storage;
};
}  // namespace AscendC

namespace pemsim {

// Keeps a parameter from taking part in template argument deduction. A TensorTrait becomes its element type.
template <class T>
struct Identity {
  using Type = T;
};
template <class T>
using Given = typename Identity<T>::Type;

template <class T>
constexpr DataType TypeOf() {
  using Plain = __remove_cv(Given<T>);
  if (__is_same(Plain, void)) return DataType::kNone;
  if (__is_same(Plain, half)) return DataType::kF16;
  if (__is_same(Plain, bfloat16_t)) return DataType::kBf16;
  if (__is_same(Plain, float)) return DataType::kF32;
  if (__is_same(Plain, double)) return DataType::kF64;
  if (__is_same(Plain, AscendC::int4b_t)) return DataType::kS4;
  if constexpr (!__is_same(Plain, void)) {
    constexpr DataType kSigned[] = {DataType::kS8, DataType::kS16, DataType::kS32, DataType::kS64};
    constexpr DataType kUnsigned[] = {DataType::kU8, DataType::kU16, DataType::kU32, DataType::kU64};
    return (__is_signed(Plain) ? kSigned : kUnsigned)[__builtin_ctz(sizeof(Plain) | 8)];
  }
  return DataType::kNone;
}

constexpr int kOperandCounts[] = {
#define INSTRUCTION(id, name, cores, pipe, Operands, ...) sizeof(Operands) / sizeof(uint64_t),
#include "isa/instructions.def"
#undef INSTRUCTION
};

// Operands come in the order of the instruction's struct in isa/encoding.h. Those left out are 0.
template <Opcode kOpcode, class Dst = void, class Src = Dst, uint32_t kMode = 0, class... Operands>
PEMSIM_INLINE void Emit([[maybe_unused]] Operands... operands) {
  constexpr int kCount = kOperandCounts[static_cast<int>(kOpcode)];
  static_assert(sizeof...(Operands) <= kCount);
#ifdef __PEMSIM_DEVICE__
  constexpr uint32_t kHeader = HeaderWord(kOpcode, TypeOf<Dst>(), TypeOf<Src>(), kMode);
  const uint64_t r[kMaxOperands] = {static_cast<uint64_t>(operands)...};
#define PEMSIM_WORD(a, b, c, d) "\n.insn r4 %1, 0, 0, %z" #a ", %z" #b ", %z" #c ", %z" #d
#define PEMSIM_FOUR(i) "rJ"(r[i]), "rJ"(r[(i) + 1]), "rJ"(r[(i) + 2]), "rJ"(r[(i) + 3])
  // The clobber keeps accesses through raw pointers on their side of a flag or barrier.
  if constexpr (kCount <= 4) {
    asm volatile(".word %0" PEMSIM_WORD(2, 3, 4, 5)
                 :
                 : "i"(kHeader), "i"(kOperandsMajorOpcode), PEMSIM_FOUR(0)
                 : "memory");
  } else if constexpr (kCount <= 8) {
    asm volatile(".word %0" PEMSIM_WORD(2, 3, 4, 5) PEMSIM_WORD(6, 7, 8, 9)
                 :
                 : "i"(kHeader), "i"(kOperandsMajorOpcode), PEMSIM_FOUR(0), PEMSIM_FOUR(4));
  } else {
    asm volatile(".word %0" PEMSIM_WORD(2, 3, 4, 5) PEMSIM_WORD(6, 7, 8, 9) PEMSIM_WORD(10, 11, 12, 13)
                 :
                 : "i"(kHeader), "i"(kOperandsMajorOpcode), PEMSIM_FOUR(0), PEMSIM_FOUR(4), PEMSIM_FOUR(8));
  }
#undef PEMSIM_WORD
#undef PEMSIM_FOUR
#else
  // Device functions are parsed in the host pass too, but the host cannot run them.
  __builtin_trap();
#endif
}

// For the intrinsics, whose operands are pointers.
template <Opcode kOpcode, class Dst = void, class Src = Dst, class... Operands>
PEMSIM_INLINE void EmitIntrinsic(Operands... operands) {
  Emit<kOpcode, Dst, Src, kIntrinsic>(operands...);
}

// For an instruction that has a mode and no types.
template <Opcode kOpcode, uint32_t kMode, class... Operands>
PEMSIM_INLINE void EmitMode(Operands... operands) {
  Emit<kOpcode, void, void, kMode>(operands...);
}

[[gnu::error("a pipe must be known when the kernel is compiled")]] void RequireConstantPipe();

// As EmitMode, from a PEMSIM_FOLDED function. The mode names pipes, and is constant once that is inlined.
PEMSIM_INLINE void EmitForPipes([[maybe_unused]] Opcode opcode, [[maybe_unused]] uint32_t mode,
                                [[maybe_unused]] uint64_t first = 0, [[maybe_unused]] uint64_t second = 0) {
#ifdef __PEMSIM_DEVICE__
  const uint32_t header = HeaderWord(opcode, DataType::kNone, DataType::kNone, mode | kIntrinsic);
  if (!__builtin_constant_p(header)) return RequireConstantPipe();
  asm volatile(".word %0\n.insn r4 %1, 0, 0, %z2, %z3, zero, zero"
               :
               : "i"(header), "i"(kOperandsMajorOpcode), "rJ"(first), "rJ"(second)
               : "memory");
#else
  __builtin_trap();
#endif
}

// For an instruction whose first operand is its result.
template <Opcode kOpcode, class T = void>
PEMSIM_INLINE uint64_t EmitRead([[maybe_unused]] uint64_t operand = 0) {
  uint64_t value = 0;
#ifdef __PEMSIM_DEVICE__
  asm volatile(".word %1\n.insn r4 %2, 0, 0, %0, %z3, zero, zero"
               : "=r"(value)
               : "i"(HeaderWord(kOpcode, TypeOf<T>(), TypeOf<T>(), 0)), "i"(kOperandsMajorOpcode),
                 "rJ"(operand));
#endif
  return value;
}

template <Control kControl>
PEMSIM_INLINE void SetControl(uint64_t value) {
  EmitMode<Opcode::kSetControl, static_cast<uint32_t>(kControl)>(value);
}

template <class T>
PEMSIM_INLINE uint64_t BitsOf(const T& value) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  uint64_t bits = 0;
  __builtin_memcpy(&bits, static_cast<const void*>(&value), sizeof(T));
  return bits;
}

template <class T>
PEMSIM_INLINE T FromBits(uint64_t bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof(T));
  return value;
}

// The first field goes in the lowest bits.
template <int kBits, class... Fields>
PEMSIM_INLINE constexpr uint64_t Pack(Fields... fields) {
  uint64_t packed = 0;
  int shift = 0;
  ((packed |= static_cast<uint64_t>(fields) << shift, shift += kBits), ...);
  return packed;
}

PEMSIM_INLINE uint64_t ResultOf(VectorResult result) {
  return EmitRead<Opcode::kGetVectorResult>(static_cast<uint64_t>(result));
}

// Stops the launch, and shows `message` at the user's line.
template <TrapKind kKind>
[[noreturn]] PEMSIM_INLINE void Trap(const char* message) {
  EmitMode<Opcode::kTrap, static_cast<uint32_t>(kKind)>(reinterpret_cast<uint64_t>(message));
  __builtin_unreachable();
}

#ifndef __PEMSIM_DEVICE__
template <NoteKind kKind, uint32_t kDetail = 0, class... Operands>
void Note(Operands... /*operands*/) {}
#endif

PEMSIM_INLINE const LaunchFrame& Frame() {
#ifdef __PEMSIM_DEVICE__
  return __pemsim_frame;
#else
  __builtin_trap();
#endif
}

template <Control kControl>
PEMSIM_INLINE uint64_t GetControl() {
  return EmitRead<Opcode::kGetControl>(static_cast<uint64_t>(kControl));
}

template <bool kHolds>
struct Requirement {};
template <>
struct Requirement<true> {
  using Type = int;
};
// As a template parameter, `If<condition> = 0`.
template <bool kHolds>
using If = typename Requirement<kHolds>::Type;

}  // namespace pemsim
