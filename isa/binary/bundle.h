// The device side of one source file, as `pemsim cc` embeds it in a program.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "isa/abi.h"
#include "sim/names.h"

namespace pemsim {

struct KernelEntry {
  std::string symbol;
  KernelType type = KernelType::kVectorOnly;
};

struct SourceStamp {
  std::string path;
  std::string fingerprint;
};

struct Bundle {
  std::array<std::string, kCoreKinds.size()> elf;  // By CoreKind; empty if no kernel runs there.
  std::vector<KernelEntry> kernels;
  bool auto_sync = true;
  std::string compiler;
  std::string optimization;                  // Such as "-O2".
  std::string flags;                         // The other options that shaped the device code.
  std::vector<std::string> library_folders;  // Code in these is charged to the line that called it.
  std::vector<SourceStamp> sources;          // The user's own files, if compiled with -g.

  bool IsLibraryFile(std::string_view path) const;
};

// How many cores of `kind` run each block.
constexpr int64_t CoresPerBlock(KernelType type, CoreKind kind) {
  constexpr std::array<std::array<int64_t, 2>, 6> kVectorAndCube = {
      {{1, 0}, {0, 1}, {1, 0}, {0, 1}, {1, 1}, {2, 1}}};
  return kVectorAndCube.at(Index(type))[Index(kind)];
}

constexpr bool IsMixed(KernelType type) {
  return type == KernelType::kMix1To1 || type == KernelType::kMix1To2;
}

constexpr std::string_view Name(KernelType type) {
  return std::array{"vector", "cube", "vector", "cube", "mix 1:1", "mix 1:2"}.at(Index(type));
}

std::string SerializeBundle(const Bundle& bundle);

// Throws UserError if the bytes are damaged or come from a release with another ABI.
Bundle ParseBundle(std::string_view bytes);

// The whole of a serialised bundle that starts at `start`, and a name for its contents.
std::string_view BundleBytes(const void* start);
std::string_view BundleFingerprint(std::string_view bytes);

}  // namespace pemsim
