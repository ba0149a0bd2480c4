// aclrtlaunch_<kernel>: a C function that launches a kernel, and the header that declares it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "toolkit/frontend/protocol.h"

namespace pemsim {

inline constexpr std::string_view kLauncherPrefix = "aclrtlaunch_";

// A launcher has C linkage, so template, static and overloaded kernels get none.

// C++ for the end of the preprocessed source that defines the kernels.
std::string LauncherDefinitions(const std::vector<KernelSignature>& kernels, const std::string& bundle_symbol,
                                const KernelConvention& convention);

void WriteLaunchHeaders(const std::vector<KernelSignature>& kernels, const std::filesystem::path& folder);

}  // namespace pemsim
