// Finds the kernels in linked device code, and which cores each runs on.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "isa/binary/bundle.h"
#include "isa/binary/image.h"

namespace pemsim {

// By CoreKind. The cube pass is absent when every kernel is declared to run on vector cores.
using Images = std::array<std::optional<Image>, kCoreKinds.size()>;

// A declared type wins. Otherwise a kind of core is used if its pass can reach work for it.
std::vector<KernelEntry> FindKernels(const Images& images);

}  // namespace pemsim
