// The aclrtlaunch_<kernel> functions and their headers. A launcher takes a block count, a stream and then the
// kernel's arguments, with structs passed by address.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace pemsim {

inline constexpr std::string_view kLauncherPrefix = "aclrtlaunch_";

// C++ on one line, to follow the kernel's definition in the host pass.
std::string LauncherDefinition(std::string_view kernel, size_t parameter_count);

// Writes a header for each launcher in a host object. Only the compiler knows what a parameter's type comes
// down to, so each definition leaves a record of its signature there.
void WriteLaunchHeaders(std::string_view object, const std::filesystem::path& folder);

}  // namespace pemsim
