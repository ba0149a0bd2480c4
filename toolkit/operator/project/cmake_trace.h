// The calls that a project's CMake files make, found by running them in cmake with its trace on.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "toolkit/driver/installation.h"

namespace pemsim {

struct CMakeCall {
  std::string name;                    // In lower case.
  std::vector<std::string> arguments;  // With variables and lists expanded.
  std::filesystem::path folder;        // Of the file that makes it.
};

// The name of a call whose argument is the value of the variable `vendor_name`, if that is set.
inline constexpr const char* kVendorCall = "pemsim_vendor";

// Starts at the top of `project`, with the cache variables of its CMakePresets.json. Then it runs each
// CMakeLists.txt among `files` that was not reached. Warns of a file at which cmake stops.
std::vector<CMakeCall> TraceCMake(const Installation& installation, const std::filesystem::path& project,
                                  const std::vector<std::filesystem::path>& files);

}  // namespace pemsim
