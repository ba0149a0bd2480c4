#include "config/builtin_files.h"

#include <algorithm>
#include <map>

#include "support/text.h"

namespace pemsim {
namespace {

using TextByName = std::map<std::string_view, std::string_view>;

const TextByName& DataFiles() {
  static const TextByName files = {
#include "config/data_files.inc"
  };
  return files;
}

const TextByName& Presets() {
  static const TextByName files = {
#include "config/preset_files.inc"
  };
  return files;
}

}  // namespace

std::string_view DefaultsToml() { return DataFiles().at("defaults"); }

std::vector<std::string> PresetNames() {
  std::vector<std::string> names;
  for (const auto& [name, text] : Presets()) names.emplace_back(name);
  return names;
}

std::optional<std::string_view> PresetToml(std::string_view soc) {
  const auto found = Presets().find(soc);
  if (found == Presets().end()) return std::nullopt;
  return found->second;
}

bool IsVendorKey(std::string_view full_name) {
  if (full_name == "title") return true;
  const size_t dot = full_name.find('.');
  if (dot == std::string_view::npos) return false;
  const std::string prefix = std::string(full_name.substr(0, dot)) + " ";
  return std::ranges::any_of(Split(DataFiles().at("vendor_keys"), '\n'), [&](std::string_view line) {
    return line.starts_with(prefix) &&
           std::ranges::any_of(Split(line.substr(prefix.size()), ' '), [&](std::string_view key) {
             return key == "*" || key == full_name.substr(dot + 1);
           });
  });
}

std::string WithCanonicalSection(std::string_view full_name) {
  static const TextByName aliases = {{"UB_Buffer", "UB"}, {"L1_Buf", "L1"},   {"L0A_Buf", "L0A"},
                                     {"L0B_Buf", "L0B"},  {"L0C_Buf", "L0C"}, {"BT_Buf", "BT"},
                                     {"FIX_Buf", "FB"}};
  const std::string_view section = full_name.substr(0, full_name.find('.'));
  const auto alias = aliases.find(section);
  if (alias == aliases.end()) return std::string(full_name);
  return std::string(alias->second).append(full_name.substr(section.size()));
}

}  // namespace pemsim
