#include "toolkit/driver/launchers.h"

#include <fmt/core.h>

#include "sim/files.h"

namespace pemsim {
namespace {

// A record is this mark, the kernel's name, a zero, a code and a size for each parameter, and a zero.
constexpr std::string_view kRecordMark = "pemsim launcher: ";

std::string TypeName(char code, int bytes) {
  switch (code) {
    case 'p':
      return "const void*";
    case 'b':
      return "bool";
    case 'f':
      return bytes == 2 ? "_Float16" : bytes == 4 ? "float" : "double";
    default:
      return fmt::format("{}int{}_t", code == 'u' ? "u" : "", 8 * bytes);
  }
}

std::string Header(std::string_view kernel, std::string_view signature) {
  std::string parameters;
  for (; signature.size() >= 2; signature.remove_prefix(2))
    parameters += ", " + TypeName(signature[0], signature[1]);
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
                     kLauncherPrefix, kernel, parameters);
}

std::string_view TakeUpToZero(std::string_view& bytes) {
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  bytes.remove_prefix(std::min(text.size() + 1, bytes.size()));
  return text;
}

}  // namespace

std::string LauncherDefinition(std::string_view kernel, size_t parameter_count) {
  std::string parameters;
  std::string arguments;
  std::string signature;
  for (size_t i = 0; i < parameter_count; ++i) {
    const std::string passed =
        fmt::format("::pemsim::Passed<decltype(::pemsim::ParameterOf<{}>({}))>", i, kernel);
    parameters += fmt::format(", {}::Type __pemsim_{}", passed, i);
    arguments += fmt::format("{}{}::Value(__pemsim_{})", i == 0 ? "" : ", ", passed, i);
    signature += fmt::format("{0}::kCode, sizeof({0}::Type), ", passed);
  }
  return fmt::format(
      R"( extern "C" __attribute__((visibility("default"))) unsigned {prefix}{kernel}()"
      "unsigned __pemsim_blocks, void* __pemsim_stream{parameters}) {{"
      " __attribute__((used)) static const struct {{ char name[{name_size}], signature[{signature_size}]; }}"
      R"( __pemsim_record = {{"{mark}{kernel}", {{{signature}0}}}};)"
      " ::pemsimConfigureLaunch(__pemsim_blocks, __pemsim_stream); {kernel}({arguments}); return 0; }}",
      fmt::arg("prefix", kLauncherPrefix), fmt::arg("kernel", kernel), fmt::arg("parameters", parameters),
      fmt::arg("name_size", kRecordMark.size() + kernel.size() + 1),
      fmt::arg("signature_size", 2 * parameter_count + 1), fmt::arg("mark", kRecordMark),
      fmt::arg("signature", signature), fmt::arg("arguments", arguments));
}

void WriteLaunchHeaders(std::string_view object, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (size_t at = object.find(kRecordMark); at != std::string_view::npos; at = object.find(kRecordMark)) {
    object.remove_prefix(at + kRecordMark.size());
    const std::string_view kernel = TakeUpToZero(object);
    const std::string header = Header(kernel, TakeUpToZero(object));
    const std::filesystem::path path = folder / fmt::format("{}{}.h", kLauncherPrefix, kernel);
    // An untouched header spares its users a rebuild.
    if (!std::filesystem::exists(path) || ReadFile(path) != header) ReplaceFile(path, header);
  }
}

}  // namespace pemsim
