#include "isa/binary/image.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <charconv>
#include <cstring>

#include "isa/binary/elf_file.h"
#include "isa/disassemble.h"
#include "isa/scalar.h"
#include "support/text.h"

namespace pemsim {
namespace {

constexpr uint64_t kMaxStatics = uint64_t{64} << 20;
constexpr size_t kNoteOperands = 4;

[[noreturn]] void Reject(std::string_view why) {
  throw UserError(fmt::format("the kernel cannot be loaded: {}", why));
}

NoteOperand ParseNoteOperand(std::string_view text) {
  for (uint8_t reg = 0; reg < kFirstFloatRegister; ++reg) {
    if (RegisterName(reg) == text) return {reg};
  }
  NoteOperand operand;
  if (std::from_chars(text.data(), text.data() + text.size(), operand.constant).ec != std::errc()) {
    Reject("a note is damaged");
  }
  return operand;
}

std::string_view StringAt(Elf* elf, size_t table, size_t offset) {
  const char* text = elf_strptr(elf, table, offset);
  return text == nullptr ? "" : text;
}

}  // namespace

struct Image::Section {
  const Elf64_Shdr& header;
  std::string_view bytes;  // Empty for .bss.
};

Image::Image(const std::string& elf) {
  const ElfFile file(elf);
  const Elf64_Ehdr& header = *elf64_getehdr(file.get());
  if (header.e_machine != EM_RISCV) {
    Reject(
        "it was not built by pemsim cc. The vendor's machine code is unpublished, so rebuild it from source");
  }
  for (Elf_Scn* scn = elf_nextscn(file.get(), nullptr); scn != nullptr; scn = elf_nextscn(file.get(), scn)) {
    const Elf64_Shdr* section = elf64_getshdr(scn);
    const Elf_Data* data = elf_rawdata(scn, nullptr);
    if (section == nullptr) Reject("a section is damaged");
    const std::string_view bytes =
        data == nullptr || data->d_buf == nullptr
            ? std::string_view()
            : std::string_view(static_cast<const char*>(data->d_buf), data->d_size);
    if ((section->sh_flags & SHF_ALLOC) != 0) AddSection({*section, bytes});
    if (StringAt(file.get(), header.e_shstrndx, section->sh_name) == ".pemsim.notes") AddNotes(bytes);
    if (section->sh_type != SHT_SYMTAB) continue;
    for (size_t offset = 0; offset + sizeof(Elf64_Sym) <= bytes.size(); offset += sizeof(Elf64_Sym)) {
      Elf64_Sym symbol;
      std::memcpy(&symbol, &bytes[offset], sizeof symbol);
      AddSymbol(std::string(StringAt(file.get(), section->sh_link, symbol.st_name)),
                ELF64_ST_TYPE(symbol.st_info), Address(symbol.st_value), symbol.st_size);
    }
  }
  for (const auto& [start, function] : functions_) {
    if (WordsFrom(start).size_bytes() < function.end.value() - start.value())
      Reject("a function lies outside the code");
  }
}

void Image::AddSymbol(const std::string& name, int type, Address start, uint64_t size) {
  // The optimiser splits a struct into variables named like "x.0".
  if (type == STT_OBJECT) variables_.insert(name.substr(0, name.find('.')));
  if (type != STT_FUNC || size < sizeof(uint32_t)) return;
  functions_.try_emplace(start, name, start, Address(start.value() + size));
  symbols_.emplace(name, start);
}

void Image::AddSection(const Section& section) {
  const Elf64_Shdr& header = section.header;
  if (header.sh_size == 0) return;
  if ((header.sh_flags & SHF_EXECINSTR) != 0) {
    if (!code_.empty()) Reject("it has more than one code section");
    code_base_ = Address(header.sh_addr);
    code_.resize(section.bytes.size() / sizeof(uint32_t));
    section.bytes.copy(reinterpret_cast<char*>(code_.data()), code_.size() * sizeof(uint32_t));
    return;
  }
  const uint64_t offset = header.sh_addr - kStaticsBase;
  if (offset > kMaxStatics || header.sh_size > kMaxStatics - offset) {
    Reject(fmt::format("its static data exceeds {} MiB", kMaxStatics >> 20));
  }
  statics_.resize(std::max<size_t>(statics_.size(), offset + header.sh_size));
  section.bytes.copy(reinterpret_cast<char*>(&statics_[offset]), header.sh_size);
  if ((header.sh_flags & SHF_WRITE) == 0)
    constants_size_ = Bytes(static_cast<int64_t>(offset + header.sh_size));
}

// A record is the 8-byte PC of a NOTE instruction, then a string with its kind and operands. The detail
// lies above the kind's byte.
void Image::AddNotes(std::string_view records) {
  while (records.size() > sizeof(uint64_t)) {
    uint64_t pc = 0;
    std::memcpy(&pc, records.data(), sizeof pc);
    records.remove_prefix(sizeof pc);
    const std::string_view text = records.substr(0, records.find('\0'));
    records.remove_prefix(std::min(records.size(), text.size() + 1));
    const std::vector<std::string_view> fields = Split(text, ' ');
    if (fields.size() != 1 + kNoteOperands) Reject("a note is damaged");
    // The linker leaves the PC of discarded code near 0.
    if (pc < kVectorCodeBase) continue;
    const int64_t head = ParseNoteOperand(fields[0]).constant;
    Note note{static_cast<NoteKind>(head & 0xFF), static_cast<uint32_t>(head >> 8)};
    for (size_t i = 1; i < fields.size(); ++i) note.operands.push_back(ParseNoteOperand(fields[i]));
    notes_.emplace(Address(pc), std::move(note));
  }
}

std::span<const uint32_t> Image::WordsFrom(Address pc) const {
  const uint64_t offset = pc.value() - code_base_.value();
  if (offset % sizeof(uint32_t) != 0 || offset / sizeof(uint32_t) >= code_.size()) return {};
  return std::span(code_).subspan(offset / sizeof(uint32_t));
}

std::span<const uint32_t> Image::WordsOf(const Function& function) const {
  return WordsFrom(function.start).first((function.end - function.start).count() / kWordSize.count());
}

const Function* Image::FunctionAt(Address pc) const {
  const auto after = functions_.upper_bound(pc);
  if (after == functions_.begin() || pc >= std::prev(after)->second.end) return nullptr;
  return &std::prev(after)->second;
}

const Function* Image::FunctionNamed(std::string_view symbol) const {
  const auto found = symbols_.find(symbol);
  return found == symbols_.end() ? nullptr : FunctionAt(found->second);
}

std::string DisplayName(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  // libstdc++ 12 cannot demangle the 16-bit floats, so types that it knows stand in for them.
  const std::string known = ReplacedAll(ReplacedAll(symbol, "DF16_", "Dh"), "DF16b", "Df");
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(known.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled) return symbol;
  std::string name = ReplacedAll(demangled.get(), "decimal32", "bfloat16_t");
  int depth = 0;
  for (size_t i = name.rfind(')') + 1; i-- > 0;) {
    depth += name[i] == ')' ? 1 : name[i] == '(' ? -1 : 0;
    if (depth > 0) continue;
    name.resize(i);
    break;
  }
  for (const std::string_view prefix : {"void ", "(anonymous namespace)::"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name;
}

}  // namespace pemsim
