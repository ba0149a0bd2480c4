#include <rapidcheck.h>

#include <cfenv>
#include <random>

#include "isa/disassemble.h"
#include "isa/instruction.h"
#include "isa/numbers.h"
#include "isa/scalar.h"
#include "tests/support/checks.h"

namespace pemsim {
namespace {

TEST_CASE("no word matches two scalar instructions") {
  for (const ScalarInfo& a : AllScalarInstructions()) {
    CHECK((a.match & ~a.mask) == 0);
    for (const ScalarInfo& b : AllScalarInstructions()) {
      if (&a < &b && ((a.match ^ b.match) & a.mask & b.mask) == 0)
        FAIL(a.mnemonic << " overlaps " << b.mnemonic);
    }
  }
}

TEST_CASE("a pipe instruction decodes to its operation and registers") {
  const std::array<uint32_t, 3> words = {
      HeaderWord(Opcode::kVconv, DataType::kF16, DataType::kF32, kContiguous),
      kOperandsMajorOpcode | 10 << 7 | 11 << 15, kOperandsMajorOpcode | 5 << 20};
  const Disassembly text = Disassemble(words, Address());
  CHECK(text.text == "VCONV.f32.f16 dst=a0 src0=a1 argument=t0");
  CHECK(text.pipe == Pipe::kVector);
  CHECK(text.words == 3);
  CHECK_FALSE(DecodeInstruction(std::span(words).first(2)));
}

// The host's own conversion is the reference.
TEST_CASE("rounding to float agrees with the host in each of its modes") {
  const std::pair<Rounding, int> modes[] = {{Rounding::kNearestEven, FE_TONEAREST},
                                            {Rounding::kDown, FE_DOWNWARD},
                                            {Rounding::kUp, FE_UPWARD},
                                            {Rounding::kTowardZero, FE_TOWARDZERO}};
  for (const auto& [rounding, host_mode] : modes) {
    CHECK(rc::check([&](int64_t whole, int8_t scale) {
      const volatile double real = std::ldexp(static_cast<double>(whole), scale * 2);
      const volatile int64_t integer = whole;
      std::fesetround(host_mode);
      const volatile auto from_real = static_cast<float>(real);
      const volatile auto from_integer = static_cast<float>(integer);
      std::fesetround(FE_TONEAREST);
      RC_ASSERT(RoundToFloat<float>(double{real}, rounding) == float{from_real});
      RC_ASSERT(RoundToFloat<float>(whole, rounding) == float{from_integer});
    }));
  }
}

TEST_CASE("ties, overflow and underflow of half in the modes that the host lacks") {
  const auto rounded = [](double value, Rounding rounding) {
    return static_cast<double>(RoundToFloat<Half>(value, rounding));
  };
  CHECK(rounded(2049, Rounding::kNearestEven) == 2048);
  CHECK(rounded(-2049, Rounding::kNearestAway) == -2050);
  CHECK(rounded(2048.5, Rounding::kOdd) == 2050);
  CHECK(rounded(2051.5, Rounding::kOdd) == 2050);
  CHECK(rounded(1e9, Rounding::kOdd) == 65504);
  CHECK(std::isinf(rounded(65520, Rounding::kNearestAway)));
  CHECK(rounded(1e-300, Rounding::kUp) == std::ldexp(1, -24));
}

// Each buffer is exactly as large as the footprint says, between two guard zones.
class GuardedMachine {
 public:
  static constexpr int64_t kLimit = 1 << 18;

  explicit GuardedMachine(const Footprint& footprint) {
    for (const Access& access : footprint) {
      std::vector<std::byte>& memory = memories_[Index(access.space)];
      memory.resize(
          std::max<size_t>(memory.size(),
                           RoundUp(static_cast<int64_t>(access.End().value()), kBlockBytes) + kGuard),
          kFill);
    }
    for (size_t space = 0; space < kSpaceCount; ++space) machine_.memory[space] = memories_[space].data();
    for (const Access& access : footprint) {
      if (!access.writes()) std::fill_n(machine_.At(access), access.Span().count(), std::byte{0x3C});
    }
  }

  bool WritesOnlyWithin(const Instruction& instruction, const Footprint& footprint) {
    auto expected = memories_;
    machine_.ub_size = Bytes(std::ssize(memories_[Index(Space::kUb)]));
    try {
      instruction.info->semantics.execute(instruction, machine_);
    } catch (const KernelFault&) {
      CHECK(
          (instruction.info->name.starts_with("VGATHER") || instruction.info->opcode == Opcode::kVcompress));
    }
    for (const Access& access : footprint) {
      if (access.writes())
        std::copy_n(machine_.At(access), access.Span().count(),
                    &expected[Index(access.space)][access.base.value()]);
    }
    return expected == memories_;
  }

 private:
  static constexpr int64_t kGuard = 4096;
  static constexpr std::byte kFill{0xA5};
  std::array<std::vector<std::byte>, kSpaceCount> memories_;
  VectorRegisters registers_;
  SparseIndices indices_;
  Machine machine_{.registers = &registers_, .sparse_indices = &indices_};
};

Instruction RandomInstruction(const InstructionInfo& info, std::mt19937_64& random) {
  constexpr std::array kTypes = {DataType::kF16, DataType::kF32, DataType::kS32, DataType::kS8,
                                 DataType::kS4,  DataType::kS16, DataType::kU16};
  Instruction instruction{{&info, kTypes[random() % kTypes.size()], kTypes[random() % kTypes.size()],
                           static_cast<uint16_t>(random() % 2)}};
  if (random() % 2 == 0) instruction.src_type = instruction.dst_type;
  const bool has_two_sources = info.operand_names == VectorOperands::kNames ||
                               info.cost == CostClass::kMatrix || info.opcode == Opcode::kVsort ||
                               info.opcode == Opcode::kL1ToL0BSparse;
  const size_t addresses = info.opcode == Opcode::kVmerge ? 5 : has_two_sources ? 3 : 2;
  size_t index = 0;
  for (uint64_t& operand : instruction.operands) {
    const bool is_address = index++ < addresses;
    operand = is_address ? random() % 8 * 1024
                         : std::array<uint64_t, 4>{0, 0, random() % 4, random() % 40}[random() % 4];
    if (random() % 64 == 0) operand = random();
  }
  instruction.control[Control::kMaskCounts] = random() % 2;
  instruction.control[Control::kMaskLow] =
      instruction.control[Control::kMaskCounts] != 0 ? random() % 500 : random();
  instruction.control[Control::kMaskHigh] = random();
  instruction.control[Control::kFeatureMap] = random() & 0x01010101000F001F;
  instruction.control[Control::kLoadRepeat] = random() & 0x01030003;
  instruction.control[Control::kAtomicOperation] = random() % 4;
  instruction.control[Control::kAtomicType] = Index(instruction.dst_type);
  if (info.name == "LOAD_3D") instruction.operands[7] = random() & 0x030303030303;
  return instruction;
}

TEST_CASE("whatever its operands, an instruction faults or writes only within its footprint") {
  std::mt19937_64 random(1);
  for (const InstructionInfo& info : AllInstructions()) {
    if (info.semantics.footprint == nullptr) continue;
    int executed = 0;
    for (int attempt = 0; attempt < 200000 && executed < 40; ++attempt) {
      const Instruction instruction = RandomInstruction(info, random);
      Footprint footprint;
      try {
        info.semantics.footprint(instruction, footprint);
      } catch (const KernelFault&) {
        continue;
      }
      const auto fits = [](const Access& access) {
        return access.base.value() < GuardedMachine::kLimit && access.Span() < Bytes(GuardedMachine::kLimit);
      };
      if (footprint.empty() || !std::all_of(footprint.begin(), footprint.end(), fits)) continue;
      ++executed;
      REQUIRE_MESSAGE(GuardedMachine(footprint).WritesOnlyWithin(instruction, footprint), info.name);
    }
    CHECK_MESSAGE(executed == 40, info.name);
  }
}

}  // namespace
}  // namespace pemsim
