// What the driver's rewriting of kernels and launches calls in the device passes.
#pragma once

#include "isa/abi.h"
#include "isa/encoding.h"

// The driver's link script puts it at kStackTop.
extern "C" const pemsim::LaunchFrame __pemsim_frame;

namespace pemsim {

// Launches are compiled here only to instantiate their kernels.
template <class... Unused>
void Configure(const Unused&... /*unused*/) {}

// Leaves a record for the simulator. Its operands stay where they are, so it adds no work.
template <NoteKind kKind>
PEMSIM_INLINE void Note(uint64_t a = 0, uint64_t b = 0, uint64_t c = 0, uint64_t d = 0) {
  asm volatile(
      "1: .word %0, %1\n"
      ".pushsection .pemsim.notes, \"\", @progbits; .quad 1b; .asciz \"%2 %3 %4 %5 %6\"; .popsection"
      :
      : "i"(HeaderWord(Opcode::kNote, DataType::kNone, DataType::kNone, 0)), "i"(kOperandsMajorOpcode),
        "i"(static_cast<int>(kKind)), "ri"(a), "ri"(b), "ri"(c), "ri"(d));
}

template <int kCubes, int kVectors>
PEMSIM_INLINE void DeclareCores() {
  static_assert((kCubes == 0 && kVectors == 1) || (kCubes == 1 && kVectors >= 0 && kVectors <= 2),
                "__mix__ takes (0, 1), (1, 0), (1, 1) or (1, 2)");
  constexpr KernelType kWithCube[] = {KernelType::kCubeOnly, KernelType::kMix1To1, KernelType::kMix1To2};
  Note<NoteKind::kKernelType>(
      static_cast<uint64_t>(kCubes == 0 ? KernelType::kVectorOnly : kWithCube[kVectors]));
}

// Registers the start of a kernel's workspace as the system's, and returns the user's part. The two calls
// belong to the Ascend C library, which is not declared yet.
template <class T, class SetSystem, class GetUser>
PEMSIM_INLINE T* SplitWorkspace(T* workspace, SetSystem set_system, GetUser get_user) {
  auto* whole = static_cast<uint8_t*>(const_cast<void*>(static_cast<const volatile void*>(workspace)));
  set_system(whole);
  return reinterpret_cast<T*>(get_user(whole));
}

// A kernel's parameters are declared again in its body, and read from the launch frame in order.
class ArgumentReader {
 public:
  template <class Parameter>
  PEMSIM_INLINE __remove_reference_t(Parameter)& Next() {
    using Value = __remove_reference_t(Parameter);
    const uint64_t offset = AlignedOffset(size_, alignof(Value));
    size_ = offset + sizeof(Value);
    return *reinterpret_cast<Value*>(const_cast<uint8_t*>(__pemsim_frame.arguments + offset));
  }

  template <class... Parameters, class Body>
  PEMSIM_INLINE void CallWithNext(Body body) {
    // Braces evaluate their contents in order.
    struct Call {
      PEMSIM_INLINE explicit Call(Body& called, Parameters... values) { called(values...); }
    } const call{body, Next<Parameters>()...};
  }

 private:
  uint64_t size_ = 0;
};

}  // namespace pemsim
