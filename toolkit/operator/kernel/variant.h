// Compiles an operator's kernel for one combination of types and one tiling key.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/types.h"
#include "pemsim/operator/tiling_fields.h"
#include "toolkit/driver/installation.h"
#include "toolkit/operator/kernel/source.h"

namespace pemsim {

struct KernelArgument {
  std::string name;
  ge::DataType type;
  ge::Format format;
};

struct Variant {
  std::vector<KernelArgument> inputs, outputs;
  uint64_t key = 0;
  aclnn::TilingStructs structs;  // The last is the one that GET_TILING_DATA reads.
};

struct CompiledKernel {
  std::string bundle;
  std::string symbol;
};

// Cached, in this process for good and on disk. Throws UserError.
const CompiledKernel& CompileVariant(const Installation& installation, const KernelSource& source,
                                     const Variant& variant);

// Throws UserError if the kernel compiles for none of the first few of these combinations.
void CheckKernel(const Installation& installation, const KernelSource& source, std::vector<Variant> variants);

}  // namespace pemsim
