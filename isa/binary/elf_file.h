// A libelf handle over bytes in memory.
#pragma once

#include <libelf.h>

#include <memory>
#include <string>
#include <utility>

#include "sim/finding.h"

namespace pemsim {

class ElfFile {
 public:
  explicit ElfFile(std::string bytes) : bytes_(std::move(bytes)) {
    elf_version(EV_CURRENT);
    elf_.reset(elf_memory(bytes_.data(), bytes_.size()));
    if (!elf_ || elf64_getehdr(elf_.get()) == nullptr) throw UserError("the kernel is not a 64-bit ELF file");
  }

  Elf* get() const { return elf_.get(); }

 private:
  std::string bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
};

}  // namespace pemsim
