#include "isa/binary/elf_file.h"

#include <utility>

namespace pemsim {
namespace {

ElfHandle Open(std::string& bytes) {
  elf_version(EV_CURRENT);
  return {elf_memory(bytes.data(), bytes.size()), elf_end};
}

bool IsObject(const ElfHandle& elf) { return elf && elf64_getehdr(elf.get()) != nullptr; }

}  // namespace

ElfFile::ElfFile(std::string bytes) : bytes_(std::move(bytes)), elf_(Open(bytes_)) {
  if (!IsObject(elf_)) throw UserError("the kernel is not a 64-bit ELF file");
}

std::string SectionBytes(Elf* elf, std::string_view name) {
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return "";
  std::string bytes;
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
       section = elf_nextscn(elf, section)) {
    const Elf64_Shdr* header = elf64_getshdr(section);
    const char* own_name = header == nullptr ? nullptr : elf_strptr(elf, names, header->sh_name);
    if (own_name == nullptr || own_name != name) continue;
    const Elf_Data* data = elf_rawdata(section, nullptr);
    if (data != nullptr && data->d_buf != nullptr)
      bytes.append(static_cast<const char*>(data->d_buf), data->d_size);
  }
  return bytes;
}

void ForEachObject(std::string bytes, const std::function<void(Elf*)>& visit) {
  const ElfHandle file = Open(bytes);
  if (IsObject(file)) return visit(file.get());
  if (elf_kind(file.get()) != ELF_K_AR) return;
  for (Elf_Cmd next = ELF_C_READ_MMAP; next != ELF_C_NULL;) {
    const ElfHandle member(elf_begin(-1, next, file.get()), elf_end);
    if (IsObject(member)) visit(member.get());
    next = elf_next(member.get());
  }
}

}  // namespace pemsim
