// Kernels made ready to run: each function is decoded once, when it is first called.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "isa/binary/bundle.h"
#include "isa/binary/image.h"
#include "isa/instruction.h"
#include "isa/scalar.h"

namespace pemsim {

struct DecodedFunction {
  const Function* function;
  // One for each word, then an illegal one. The immediate of a branch is a distance in ops, and that of a
  // pipe instruction is an index into `pipe_instructions`.
  std::vector<ScalarOp> ops;
  std::vector<EncodedInstruction> pipe_instructions;

  bool Holds(Address pc) const { return pc >= function->start && pc < function->end; }
};

class Program {
 public:
  explicit Program(const std::string& elf);

  const Image& image() const { return image_; }

  // Null unless `pc` is the address of a word in some function.
  const DecodedFunction* FunctionAt(Address pc);

  bool has_regions() const { return has_regions_; }
  // Where the instruction would lie if the notes of regions and rules took no room in the code.
  Address FetchedAddress(Address pc) const;
  // The inverse: the first instruction that would lie at or above `fetched`.
  Address FirstFetchedAt(Address fetched) const;

 private:
  Image image_;
  bool has_regions_ = false;
  std::vector<Address> unfetched_notes_;
  std::vector<Address> unfetched_places_;  // Their fetched addresses.
  std::map<const Function*, DecodedFunction> decoded_;
};

class Module {
 public:
  // Throws UserError for bytes that are not a bundle.
  explicit Module(std::string_view bytes);

  const Bundle& bundle() const { return bundle_; }
  Program& program(CoreKind kind) { return *programs_[Index(kind)]; }
  bool HasRegions() const;

  // Throws UserError if there is none.
  const KernelEntry& Kernel(std::string_view symbol) const;

 private:
  Bundle bundle_;
  std::array<std::unique_ptr<Program>, kCoreKinds.size()> programs_;
};

}  // namespace pemsim
