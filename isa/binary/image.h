// The linked code and data of one core kind.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/abi.h"
#include "sim/units.h"

namespace pemsim {

struct Function {
  std::string symbol;
  Address start;
  Address end;
};

// A constant, or the value of a register when the NOTE instruction is reached.
struct NoteOperand {
  uint8_t reg = 0;
  int64_t constant = 0;
};

struct Note {
  NoteKind kind;
  uint32_t detail = 0;
  std::vector<NoteOperand> operands;
};

class Image {
 public:
  // Throws UserError unless `elf` is a kernel that pemsim linked.
  explicit Image(const std::string& elf);

  // From `pc` to the end of the code; empty if `pc` is not in it.
  std::span<const uint32_t> WordsFrom(Address pc) const;
  std::span<const uint32_t> WordsOf(const Function& function) const;

  const Function* FunctionAt(Address pc) const;
  const Function* FunctionNamed(std::string_view symbol) const;
  bool HasVariable(const std::string& symbol) const { return variables_.contains(symbol); }
  const std::map<Address, Note>& notes() const { return notes_; }

  // Constants and then variables, as they are when a block starts. They lie at kStaticsBase.
  std::span<const std::byte> statics() const { return statics_; }
  Bytes constants_size() const { return constants_size_; }

 private:
  struct Section;
  void AddSection(const Section& section);
  void AddSymbol(const std::string& name, int type, Address start, uint64_t size);
  void AddNotes(std::string_view records);

  Address code_base_;
  std::vector<uint32_t> code_;
  std::vector<std::byte> statics_;
  Bytes constants_size_;
  std::map<Address, Function> functions_;
  std::map<std::string, Address, std::less<>> symbols_;
  std::set<std::string> variables_;
  std::map<Address, Note> notes_;
};

// "ns::add<float>" for the symbol of `void ns::add<float>(float*)`.
std::string DisplayName(const std::string& symbol);

}  // namespace pemsim
