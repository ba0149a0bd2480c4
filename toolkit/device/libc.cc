// The C library of a kernel. Debian's own uses compressed instructions, which the scalar unit lacks.
#include <stdarg.h>
#include <stddef.h>

#include "pemsim/emit.h"

namespace {

bool WordAligned(const void* a, const void* b) {
  return ((reinterpret_cast<uintptr_t>(a) | reinterpret_cast<uintptr_t>(b)) % sizeof(uint64_t)) == 0;
}

}  // namespace

extern "C" {

void* memcpy(void* dst, const void* src, size_t size) {
  auto* to = static_cast<char*>(dst);
  const auto* from = static_cast<const char*>(src);
  size_t done = 0;
  if (WordAligned(to, from)) {
    for (; done + sizeof(uint64_t) <= size; done += sizeof(uint64_t)) {
      *reinterpret_cast<uint64_t*>(to + done) = *reinterpret_cast<const uint64_t*>(from + done);
    }
  }
  for (; done < size; ++done) to[done] = from[done];
  return dst;
}

void* memmove(void* dst, const void* src, size_t size) {
  if (dst <= src) return memcpy(dst, src, size);
  while (size-- > 0) static_cast<char*>(dst)[size] = static_cast<const char*>(src)[size];
  return dst;
}

void* memset(void* dst, int value, size_t size) {
  auto* to = static_cast<unsigned char*>(dst);
  const auto byte = static_cast<unsigned char>(value);
  size_t done = 0;
  if (WordAligned(to, to)) {
    for (; done + sizeof(uint64_t) <= size; done += sizeof(uint64_t))
      *reinterpret_cast<uint64_t*>(to + done) = byte * (UINT64_MAX / 0xFF);
  }
  for (; done < size; ++done) to[done] = byte;
  return dst;
}

int memcmp(const void* a, const void* b, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    const int difference = static_cast<const unsigned char*>(a)[i] - static_cast<const unsigned char*>(b)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

int bcmp(const void* a, const void* b, size_t size) { return memcmp(a, b, size); }

size_t strlen(const char* text) {
  size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

// On RV64 the variable arguments lie in 64-bit slots, just as PRINT wants them.
int printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pemsim::Emit<pemsim::Opcode::kPrint>(reinterpret_cast<uint64_t>(format),
                                       reinterpret_cast<uint64_t>(arguments));
  va_end(arguments);
  return 0;
}

[[noreturn]] void abort() { pemsim::Trap<pemsim::TrapKind::kUnsupported>("the kernel called abort"); }

[[noreturn]] void __assert_fail(const char* condition, const char* /*file*/, unsigned /*line*/,
                                const char* /*function*/) {
  char message[256] = "assertion failed: ";
  for (size_t i = strlen(message); i + 1 < sizeof message && *condition != '\0'; ++i)
    message[i] = *condition++;
  pemsim::Trap<pemsim::TrapKind::kAssertion>(message);
}

// Through a float whose last bit is set if it is inexact, so that the value is rounded only once.
bfloat16_t __truncdfbf2(double value) {
  float toward_zero = 0;
  asm("fcvt.s.d %0, %1, rtz" : "=f"(toward_zero) : "f"(value));
  const uint32_t inexact = toward_zero != value ? 1 : 0;
  return static_cast<bfloat16_t>(
      __builtin_bit_cast(float, __builtin_bit_cast(uint32_t, toward_zero) | inexact));
}

}  // extern "C"
