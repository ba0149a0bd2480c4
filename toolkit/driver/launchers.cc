#include "toolkit/driver/launchers.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/files.h"

namespace pemsim {
namespace {

std::vector<KernelSignature> WithLauncher(const std::vector<KernelSignature>& kernels) {
  std::vector<KernelSignature> chosen;
  std::ranges::copy_if(kernels, std::back_inserter(chosen), [&](const KernelSignature& kernel) {
    return kernel.is_external && !kernel.is_template &&
           std::ranges::count(kernels, kernel.name, &KernelSignature::name) == 1;
  });
  return chosen;
}

// pemsim/argument_record.h explains the kinds.
bool IsPointer(const KernelParameter& parameter) { return (parameter.kind & 0xFF) != 0; }
char LetterOf(const KernelParameter& parameter) { return static_cast<char>(parameter.kind >> 8 & 0xFF); }
bool IsPassedByAddress(const KernelParameter& parameter) {
  return !IsPointer(parameter) && LetterOf(parameter) == 'V';
}

std::string TypeName(const KernelParameter& parameter) {
  if (IsPointer(parameter) || IsPassedByAddress(parameter)) return "const void*";
  switch (LetterOf(parameter)) {
    case 'b':
      return "bool";
    case 'E':
      return "__bf16";
    case 'f':
      if (parameter.size == 2) return "_Float16";
      return parameter.size == 4 ? "float" : "double";
    default:
      return fmt::format("{}int{}_t", LetterOf(parameter) == 'u' ? "u" : "", 8 * parameter.size);
  }
}

std::string Parameters(const KernelSignature& kernel) {
  std::string text;
  for (size_t i = 0; i < kernel.parameters.size(); ++i)
    text += fmt::format(", {} argument{}", TypeName(kernel.parameters[i]), i);
  return text;
}

std::string Header(const KernelSignature& kernel) {
  return fmt::format(R"(/* Written by pemsim cc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "acl/acl_base.h"

#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(kernel) {0}##kernel
#endif

ACL_FUNC_VISIBILITY uint32_t {0}{1}(uint32_t numBlocks, aclrtStream stream{2});
)",
                     kLauncherPrefix, kernel.name, Parameters(kernel));
}

// It takes its name by a label, since the source may declare that name with other pointer types.
std::string Definition(const KernelSignature& kernel, const std::string& bundle_symbol,
                       const KernelConvention& convention) {
  std::string copies =
      convention.tiling_key_argument ? "__builtin_memcpy(bytes, &__pemsim_tiling_key, 8);" : "";
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const KernelParameter& parameter = kernel.parameters[i];
    copies += fmt::format(" __builtin_memcpy(bytes + {}, {}argument{}, {});", parameter.offset,
                          IsPassedByAddress(parameter) ? "" : "&", i, parameter.size);
  }
  return fmt::format(R"(
extern "C" __attribute__((visibility("hidden"))) const char {bundle}[];
__attribute__((visibility("default"))) unsigned __pemsim_launch_{name}(unsigned, void*{parameters}) __asm__("{prefix}{name}");
unsigned __pemsim_launch_{name}(unsigned blocks, void* stream{parameters}) {{
  char bytes[{size} + 1] = {{}}; {copies}
  ::pemsimConfigureLaunch(blocks, stream);
  ::pemsimLaunchKernel({bundle}, "{symbol}", bytes, {size});
  return 0;
}}
)",
                     fmt::arg("bundle", bundle_symbol), fmt::arg("name", kernel.name),
                     fmt::arg("prefix", kLauncherPrefix), fmt::arg("parameters", Parameters(kernel)),
                     fmt::arg("size", kernel.argument_bytes), fmt::arg("copies", copies),
                     fmt::arg("symbol", kernel.symbol));
}

}  // namespace

std::string LauncherDefinitions(const std::vector<KernelSignature>& kernels, const std::string& bundle_symbol,
                                const KernelConvention& convention) {
  std::string text = "\n# 1 \"<launchers>\" 3\n";
  for (const KernelSignature& kernel : WithLauncher(kernels))
    text += Definition(kernel, bundle_symbol, convention);
  return text;
}

void WriteLaunchHeaders(const std::vector<KernelSignature>& kernels, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (const KernelSignature& kernel : WithLauncher(kernels)) {
    const std::string header = Header(kernel);
    const std::filesystem::path path = folder / fmt::format("{}{}.h", kLauncherPrefix, kernel.name);
    // An untouched header spares its users a rebuild.
    if (!std::filesystem::exists(path) || ReadFile(path) != header) ReplaceFile(path, header);
  }
}

}  // namespace pemsim
