// The documented rules, each beside a twin that keeps it, and the documented values.
#include "tests/checks/mistake.h"

namespace pemsim {
namespace {

std::string Broken(const std::string& name, const std::string& kind, int status = 4) {
  CAPTURE(name);
  return Mistake{.name = name, .kind = kind, .status = status, .program = "rules"}.Check();
}

TEST_CASE("operands that overlap") {
  CHECK_CONTAINS(Broken("partial", "overlap"), "wholly or not at all");
  CHECK_CONTAINS(Broken("across_repeats", "overlap"), "what an earlier repeat wrote");
  CHECK_CONTAINS(Broken("in_place", "overlap"), "Silu reads UB bytes 0 to 511");
}

TEST_CASE("operands out of range") {
  CHECK_CONTAINS(Broken("zero_stride", "invalid_operand"), "has a dstBlkStride of 0");
  CHECK_CONTAINS(Broken("compared_bytes", "invalid_operand"), "160");
  CHECK_CONTAINS(Broken("odd_address", "misaligned"), "a multiple of the element's size");
  CHECK_CONTAINS(Broken("long_tensor", "out_of_bounds", 0), "asked of a buffer of 4096 bytes");
}

TEST_CASE("what a core has only so much of") {
  CHECK_CONTAINS(Broken("second_pipe", "resource", 0), "the first is made here");
  CHECK_CONTAINS(Broken("reserved_ub", "resource"), "above byte 188,416");
  CHECK_CONTAINS(Broken("set_twice", "unconsumed_flag"), "hangs a card");
  CHECK_CONTAINS(Broken("missing_pipe", "unsupported"), "no M, MTE1 or FIX pipe");
}

TEST_CASE("a mode lasts into the next kernel, and the line that left it on is named") {
  const Mistake mistake{.name = "left_on", .program = "rules"};
  mistake.CheckSilent("right");
  const std::string output = mistake.Run(4, "wrong");
  CHECK_CONTAINS(output, Place("left_on", "rules") + "warning");
  CHECK_CONTAINS(output, Place("store", "rules") + "error");
  CHECK_CONTAINS(output, "[stale_mode]");
}

TEST_CASE("padding with no value is unwritten") { Broken("padding", "uninitialized_read", 0); }

TEST_CASE("values, codes and new memory are as on a card") {
  const std::string output = Built().Run({Executable("card_values", "on")}).output;
  for (const char* line : {"no device 107002\n", "fresh 7b5a7b5a 7b5a7b5a\n", "spare 0\n", "rsqrt 1.09375",
                           "sums -5536 32767 65504", "casts 127 44\n"})
    CHECK_CONTAINS(output, line);
}

}  // namespace
}  // namespace pemsim
