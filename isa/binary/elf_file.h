// ELF files and archives of them in memory, through libelf.
#pragma once

#include <libelf.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "sim/finding.h"

namespace pemsim {

using ElfHandle = std::unique_ptr<Elf, int (*)(Elf*)>;

// Device code. Throws UserError if the bytes are something else.
class ElfFile {
 public:
  explicit ElfFile(std::string bytes);

  Elf* get() const { return elf_.get(); }

 private:
  std::string bytes_;
  ElfHandle elf_;
};

// Empty if there is no such section.
std::string SectionBytes(Elf* elf, std::string_view name);

// Visits a 64-bit ELF file, or each one in a static library. Any other file has none.
void ForEachObject(std::string bytes, const std::function<void(Elf*)>& visit);

}  // namespace pemsim
