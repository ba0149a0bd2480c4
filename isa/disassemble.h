// Instructions as text.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "sim/names.h"
#include "sim/units.h"

namespace pemsim {

struct Disassembly {
  std::string name;  // In capitals, as profiles show it.
  std::string text;  // With its operands. For a scalar instruction, an assembler accepts it.
  Pipe pipe = Pipe::kScalar;
  int words = 1;
};

// Describes the instruction that starts `words`, which must not be empty.
Disassembly Disassemble(std::span<const uint32_t> words, Address pc);

// The ABI name of a register in the scalar unit's file.
std::string_view RegisterName(uint8_t number);

// The generated part of docs/isa.md.
std::string IsaReferenceMarkdown();

}  // namespace pemsim
