// The baseline of the scalar rows: a bare RISC-V program. Any argument makes it skip the loop.
#include "tests/bench/scalar_loop.h"

extern "C" void Run(const int64_t* argument_count) {
  uint32_t words[kLoopWords];
  const uint32_t sum = *argument_count > 1 ? 0 : ScalarLoop(words);
  asm volatile("li a0, 0\n li a7, 93\n ecall" : : "r"(sum) : "a0", "a7");
}

asm(".globl _start\n _start: mv a0, sp\n j Run");
