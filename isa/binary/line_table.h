// From a PC to source lines, through DWARF.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sim/units.h"

namespace pemsim {

struct Frame {
  std::string function;
  std::string file;  // Absolute; empty without -g.
  int32_t line = 0;  // 0 for code that the compiler ties to no line.

  bool operator==(const Frame&) const = default;
};

class LineTable {
 public:
  // Empty if `elf` has no debug information.
  explicit LineTable(const std::string& elf);

  // The inlined calls at `pc`, innermost first. Empty if `pc` has no debug information.
  std::vector<Frame> StackAt(Address pc) const;

 private:
  friend class DwarfReader;

  struct Position {
    int32_t file = -1;
    int32_t line = 0;
  };

  // A function, or one inlined copy of it.
  struct Scope {
    std::string function;
    int32_t parent = -1;
    Position call;
  };

  struct Word {
    Position position;
    int32_t scope = -1;
  };

  std::vector<std::string> files_;
  std::vector<Scope> scopes_;
  std::map<Address, Word> words_;
};

}  // namespace pemsim
