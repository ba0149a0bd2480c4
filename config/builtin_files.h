// The data files of this folder, compiled in so that a partial or replaced installed file still resolves.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pemsim {

inline constexpr std::string_view kDefaultSoc = "Ascend910B1";

std::string_view DefaultsToml();
std::vector<std::string> PresetNames();
std::optional<std::string_view> PresetToml(std::string_view soc);

// Whether the vendor's files have SECTION.key, modelled or not.
bool IsVendorKey(std::string_view full_name);

// Renames a section that the vendor spells in two ways, such as UB_Buffer to UB.
std::string WithCanonicalSection(std::string_view full_name);

}  // namespace pemsim
