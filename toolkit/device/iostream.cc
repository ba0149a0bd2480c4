// std::cout for kernels, which may use it under ASCENDC_CPU_DEBUG. These take the symbols of libstdc++'s own
// functions. They print numbers and text in the default format, and any other use fails to link.
#include <stdio.h>

struct Stream {};

Stream out __asm__("_ZSt4cout");
Stream errors __asm__("_ZSt4cerr");

#define PRINTER(Type, symbol, format)           \
  Stream& Print(Stream&, Type) __asm__(symbol); \
  Stream& Print(Stream& stream, Type value) {   \
    printf(format, value);                      \
    return stream;                              \
  }
#define MEMBER(code) "_ZNSolsE" code
#define NON_MEMBER(code) "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_" code

PRINTER(bool, MEMBER("b"), "%d")
PRINTER(short, MEMBER("s"), "%d")
PRINTER(unsigned short, MEMBER("t"), "%d")
PRINTER(int, MEMBER("i"), "%d")
PRINTER(unsigned, MEMBER("j"), "%u")
PRINTER(long, MEMBER("l"), "%ld")
PRINTER(unsigned long, MEMBER("m"), "%lu")
PRINTER(long long, MEMBER("x"), "%lld")
PRINTER(unsigned long long, MEMBER("y"), "%llu")
PRINTER(float, MEMBER("f"), "%g")
PRINTER(double, MEMBER("d"), "%g")
PRINTER(const void*, MEMBER("PKv"), "%p")
PRINTER(char, NON_MEMBER("c"), "%c")
PRINTER(signed char, NON_MEMBER("a"), "%c")
PRINTER(unsigned char, NON_MEMBER("h"), "%c")
PRINTER(const char*, NON_MEMBER("PKc"), "%s")

Stream& Apply(Stream&, Stream& (*)(Stream&)) __asm__(MEMBER("PFRSoS_E"));
Stream& Apply(Stream& stream, Stream& (*manipulator)(Stream&)) { return manipulator(stream); }

Stream& EndLine(Stream&) __asm__("_ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_");
Stream& EndLine(Stream& stream) { return Print(stream, '\n'); }

Stream& Flush(Stream&) __asm__("_ZSt5flushIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_");
Stream& Flush(Stream& stream) { return stream; }
