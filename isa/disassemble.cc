#include "isa/disassemble.h"

#include <fmt/core.h>

#include <cctype>

#include "isa/instruction.h"
#include "isa/scalar.h"
#include "support/text.h"

namespace pemsim {
namespace {

std::string ScalarOperand(char letter, const ScalarOp& op, Address pc) {
  constexpr std::array<std::string_view, 6> kRoundingNames = {"rne", "rne", "rdn", "rup", "rmm", "rtz"};
  const int64_t from_pc = op.immediate - static_cast<int64_t>(pc.value());
  switch (letter) {
    case 'd':
    case 'D':
      return std::string(RegisterName(op.rd));
    case 's':
    case 'S':
      return std::string(RegisterName(op.rs1));
    case 't':
    case 'T':
      return std::string(RegisterName(op.rs2));
    case 'R':
      return std::string(RegisterName(op.rs3));
    case 'u':
    case 'U':
      return fmt::format("{:#x}", ((letter == 'u' ? op.immediate : from_pc) >> 12) & 0xFFFFF);
    case 'p':
    case 'a':
      return fmt::format(".{:+}", from_pc);
    case 'm':
    case 'n':
      return std::string(kRoundingNames[Index(op.rounding)]);
    case ',':
      return ", ";
    case '(':
    case ')':
      return {letter};
    default:
      return std::to_string(op.immediate);
  }
}

Disassembly DisassembleScalar(const ScalarOp& op, Address pc) {
  const ScalarInfo& info = AllScalarInstructions()[Index(op.opcode)];
  Disassembly result{std::string(info.mnemonic), std::string(info.mnemonic) + " "};
  for (char& c : result.name) c = static_cast<char>(std::toupper(c));
  for (const char letter : info.syntax) result.text += ScalarOperand(letter, op, pc);
  return result;
}

Disassembly DisassemblePipe(const EncodedInstruction& encoded) {
  const Operation& operation = encoded.operation;
  const InstructionInfo& info = *operation.info;
  std::string text(info.name);
  if (operation.src_type != operation.dst_type) text += fmt::format(".{}", Name(operation.src_type));
  if (operation.dst_type != DataType::kNone) text += fmt::format(".{}", Name(operation.dst_type));
  const auto pipe_name = [](std::optional<Pipe> pipe) { return pipe ? Name(*pipe) : "ALL"; };
  if (info.opcode == Opcode::kBarrier) {
    text += fmt::format(" {}", pipe_name(operation.From()));
  } else if (info.cost == CostClass::kSync) {
    text += fmt::format(" {}->{} id={}", pipe_name(operation.From()), pipe_name(operation.To()),
                        RegisterName(encoded.registers[0]));
  } else {
    const std::vector<std::string_view> names = Split(info.operand_names, ',');
    for (size_t i = 0; i < names.size(); ++i) {
      if (encoded.registers[i] != 0)
        text += fmt::format(" {}={}", Trimmed(names[i]), RegisterName(encoded.registers[i]));
    }
  }
  return {std::string(info.name), text, operation.pipe(), encoded.words};
}

}  // namespace

std::string_view RegisterName(uint8_t number) {
  constexpr std::array<std::string_view, kRegisterCount> kNames = {
      "zero", "ra",  "sp",  "gp",  "tp",  "t0",  "t1",   "t2",   "s0",  "s1",  "a0",   "a1",   "a2",
      "a3",   "a4",  "a5",  "a6",  "a7",  "s2",  "s3",   "s4",   "s5",  "s6",  "s7",   "s8",   "s9",
      "s10",  "s11", "t3",  "t4",  "t5",  "t6",  "ft0",  "ft1",  "ft2", "ft3", "ft4",  "ft5",  "ft6",
      "ft7",  "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",  "fa4",  "fa5", "fa6", "fa7",  "fs2",  "fs3",
      "fs4",  "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11", "zero"};
  return kNames.at(number);
}

Disassembly Disassemble(std::span<const uint32_t> words, Address pc) {
  if (const auto encoded = DecodeInstruction(words)) return DisassemblePipe(*encoded);
  const ScalarOp op = DecodeScalar(words[0], pc);
  if (op.opcode != ScalarOpcode::kIllegal) return DisassembleScalar(op, pc);
  return {"ILLEGAL", fmt::format(".word {:#010x}", words[0])};
}

std::string IsaReferenceMarkdown() {
  std::string out =
      "## Pipe instructions\n\n| Opcode | Name | Core | Pipe | Operands | Effect "
      "|\n|---|---|---|---|---|---|\n";
  for (const InstructionInfo& info : AllInstructions()) {
    out += fmt::format("| {} | `{}` | {} | {} | {} | {} |\n", Index(info.opcode), info.name,
                       info.runs_on == RunsOn::kAny ? "both" : kCoreKindNames[Index(info.runs_on)],
                       info.cost == CostClass::kSync ? "as named" : Name(info.pipe), info.operand_names,
                       info.description);
  }
  out += "\n## Scalar instructions\n\n| Kind | Mnemonics |\n|---|---|\n";
  constexpr std::array kKindNames = {"Compute", "Load", "Store", "Branch", "Jump"};
  for (size_t kind = 0; kind < kKindNames.size(); ++kind) {
    std::vector<std::string> mnemonics;
    for (const ScalarInfo& info : AllScalarInstructions()) {
      if (Index(info.kind) == kind) mnemonics.emplace_back(info.mnemonic);
    }
    out += fmt::format("| {} | `{}` |\n", kKindNames[kind], Join(mnemonics, " "));
  }
  return out;
}

}  // namespace pemsim
