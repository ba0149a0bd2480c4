// What a project's build files say about how one operator's kernel is compiled for this chip.
#pragma once

#include <optional>

#include "toolkit/operator/project/cmake_trace.h"
#include "toolkit/operator/project/repository.h"

namespace pemsim {

// Options of `pemsim cc` for the kernel of the operator `type`, which lies in `file`.
std::vector<std::string> KernelOptions(const std::vector<CMakeCall>& calls, const Repository& repository,
                                       const std::string& type, const std::filesystem::path& file);

// With any path in it made absolute.
std::string OptionFrom(const std::filesystem::path& folder, const std::string& option);

}  // namespace pemsim
