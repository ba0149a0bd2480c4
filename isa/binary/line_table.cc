#include "isa/binary/line_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <filesystem>

#include "isa/abi.h"
#include "isa/binary/elf_file.h"

namespace pemsim {

// Reads one compilation unit into a LineTable.
class DwarfReader {
 public:
  DwarfReader(LineTable& table, Dwarf_Die& unit) : table_(table), unit_(unit) {
    Dwarf_Attribute attribute;
    if (const char* directory = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute)))
      directory_ = directory;
    dwarf_getsrcfiles(&unit, &unit_files_, nullptr);
  }

  void Read() {
    ReadLines();
    ReadScopes(unit_, -1);
  }

 private:
  // Skips code that the linker discarded, which lies near address 0.
  template <class Visit>
  void ForEachWord(Dwarf_Addr begin, Dwarf_Addr end, Visit visit) {
    if (begin < kVectorCodeBase || end > kStaticsBase) return;
    for (Dwarf_Addr pc = begin; pc < end; pc += sizeof(uint32_t)) visit(table_.words_[Address(pc)]);
  }

  int32_t FileIndex(const char* name) {
    if (name == nullptr) return -1;
    const auto [entry, added] = file_indices_.try_emplace(name, static_cast<int32_t>(table_.files_.size()));
    if (added) table_.files_.push_back((directory_ / name).lexically_normal());
    return entry->second;
  }

  void ReadLines() {
    Dwarf_Lines* lines = nullptr;
    size_t count = 0;
    if (dwarf_getsrclines(&unit_, &lines, &count) != 0) return;
    for (size_t i = 0; i + 1 < count; ++i) {
      Dwarf_Line* row = dwarf_onesrcline(lines, i);
      bool ends_sequence = false;
      dwarf_lineendsequence(row, &ends_sequence);
      if (ends_sequence) continue;
      Dwarf_Addr begin = 0;
      Dwarf_Addr end = 0;
      dwarf_lineaddr(row, &begin);
      dwarf_lineaddr(dwarf_onesrcline(lines, i + 1), &end);
      LineTable::Position position{FileIndex(dwarf_linesrc(row, nullptr, nullptr))};
      dwarf_lineno(row, &position.line);
      ForEachWord(begin, end, [&](LineTable::Word& word) { word.position = position; });
    }
  }

  static Dwarf_Word Number(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
    return value;
  }

  int32_t AddScope(Dwarf_Die& die, int32_t parent) {
    const char* name = dwarf_diename(&die);
    LineTable::Scope scope{name == nullptr ? "" : name, parent};
    if (parent >= 0) {
      scope.call = {FileIndex(dwarf_filesrc(unit_files_, Number(die, DW_AT_call_file), nullptr, nullptr)),
                    static_cast<int32_t>(Number(die, DW_AT_call_line))};
    }
    const auto index = static_cast<int32_t>(table_.scopes_.size());
    table_.scopes_.push_back(std::move(scope));
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &begin, &end)) > 0;) {
      ForEachWord(begin, end, [&](LineTable::Word& word) { word.scope = index; });
    }
    return index;
  }

  // Inner scopes come later and so overwrite the outer ones.
  void ReadScopes(Dwarf_Die& parent_die, int32_t parent) {
    Dwarf_Die die;
    for (int status = dwarf_child(&parent_die, &die); status == 0; status = dwarf_siblingof(&die, &die)) {
      int32_t scope = parent;
      if (dwarf_tag(&die) == DW_TAG_subprogram) scope = AddScope(die, -1);
      if (dwarf_tag(&die) == DW_TAG_inlined_subroutine) scope = AddScope(die, parent);
      ReadScopes(die, scope);
    }
  }

  LineTable& table_;
  Dwarf_Die& unit_;
  std::filesystem::path directory_;
  Dwarf_Files* unit_files_ = nullptr;
  std::map<const char*, int32_t> file_indices_;
};

LineTable::LineTable(const std::string& elf) {
  const ElfFile file(elf);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin_elf(file.get(), DWARF_C_READ, nullptr),
                                                      dwarf_end);
  if (!dwarf) return;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die unit_die;
  while (dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &unit_die, nullptr) == 0) {
    DwarfReader(*this, unit_die).Read();
  }
}

std::vector<Frame> LineTable::StackAt(Address pc) const {
  const auto word = words_.find(pc);
  if (word == words_.end()) return {};
  std::vector<Frame> stack;
  Position position = word->second.position;
  for (int32_t scope = word->second.scope; scope >= 0; scope = scopes_[scope].parent) {
    stack.push_back({scopes_[scope].function, position.file < 0 ? "" : files_[position.file], position.line});
    position = scopes_[scope].call;
  }
  return stack;
}

}  // namespace pemsim
