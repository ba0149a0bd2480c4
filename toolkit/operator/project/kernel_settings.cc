#include "toolkit/operator/project/kernel_settings.h"

#include <algorithm>
#include <array>
#include <span>

#include "config/architecture.h"
#include "support/files.h"
#include "support/json_file.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// How the vendor's operator libraries describe a kernel, in add_kernel_sources or in their table.
struct LibrarySettings {
  bool auto_sync = true;
  std::string mode = "high_performance";
  Words options;
};

bool NamesThisChip(std::span<const std::string> chips) {
  return std::ranges::any_of(chips,
                             [](const std::string& chip) { return DefaultArchitecture().Includes(chip); });
}

// The arguments between `keyword` and the next keyword.
Words ValuesOf(const CMakeCall& call, std::string_view keyword) {
  constexpr std::array<std::string_view, 8> kKeywords = {"KERNEL_SRC", "SIMPLIFIED_KEY", "AUTO_SYNC",
                                                         "IMPL_MODE",  "COMPUTE_UNITS",  "COMPUTE_UNIT",
                                                         "OPTIONS",    "OP_NAME"};
  const auto start = std::ranges::find(call.arguments, keyword);
  if (start == call.arguments.end()) return {};
  return {start + 1, std::find_first_of(start + 1, call.arguments.end(), kKeywords.begin(), kKeywords.end())};
}

// A call that names this chip wins over one that names none.
std::optional<LibrarySettings> SettingsInCalls(const std::vector<CMakeCall>& calls, const fs::path& file) {
  std::optional<LibrarySettings> found;
  for (const CMakeCall& call : calls) {
    if (call.name != "add_kernel_sources" || !IsWithin(file.native(), call.folder)) continue;
    const Words chips = ValuesOf(call, "COMPUTE_UNITS");
    if (chips.empty() ? found.has_value() : !NamesThisChip(chips)) continue;
    found = LibrarySettings{.options = ValuesOf(call, "OPTIONS")};
    for (const std::string& value : ValuesOf(call, "AUTO_SYNC"))
      found->auto_sync = Lowercase(value) != "false";
    for (const std::string& value : ValuesOf(call, "IMPL_MODE")) found->mode = value;
  }
  return found;
}

// A setting in the table is one value, or a value for each chip. Null if there is none.
const boost::json::value* SettingIn(const boost::json::object& row, std::string_view name) {
  const boost::json::value* value = row.if_contains(name);
  if (value == nullptr || !value->is_object()) return value;
  return value->get_object().if_contains(Lowercase(DefaultArchitecture().families.front()));
}

Words TextsIn(const boost::json::value* list) {
  Words texts;
  if (list == nullptr || !list->is_array()) return texts;
  for (const boost::json::value& text : list->get_array()) {
    if (text.is_string()) texts.emplace_back(text.get_string());
  }
  return texts;
}

std::optional<LibrarySettings> SettingsInTable(const Repository& repository, const std::string& type) {
  const fs::path path = repository.Root() / "scripts/kernel/binary_config/ascendc_config.json";
  if (!fs::exists(path)) return std::nullopt;
  const boost::json::value table = ReadJsonFile(path);
  if (!table.is_array()) return std::nullopt;
  for (const boost::json::value& entry : table.get_array()) {
    const boost::json::object* row = entry.if_object();
    if (row == nullptr || !row->contains("name") || row->at("name") != type.c_str() ||
        !NamesThisChip(TextsIn(row->if_contains("compute_units"))))
      continue;
    LibrarySettings settings{.options = TextsIn(SettingIn(*row, "compile_options"))};
    if (const auto* sync = SettingIn(*row, "auto_sync")) settings.auto_sync = *sync != false;
    if (const auto* mode = SettingIn(*row, "impl_mode"); mode != nullptr && mode->is_string())
      settings.mode = mode->get_string();
    return settings;
  }
  return std::nullopt;
}

// Whether it is an add_ops_compile_options or npu_op_kernel_options for this operator and chip.
bool GivesOptions(const CMakeCall& call, const std::string& type) {
  const bool has_library = call.name == "npu_op_kernel_options";
  if (call.arguments.size() < 2 || (call.name != "add_ops_compile_options" && !has_library)) return false;
  const Words chips = ValuesOf(call, "COMPUTE_UNIT");
  if (!chips.empty() && !NamesThisChip(chips)) return false;
  const std::string& target = call.arguments[has_library || call.arguments[0] == "OP_NAME" ? 1 : 0];
  return target == "ALL" || target == type;
}

// The options that are left out steer the vendor's compiler and packaging.
void AddOptions(const Words& words, const fs::path& folder, Words& options) {
  constexpr std::array<std::string_view, 5> kPrefixes = {"-O", "-D", "-U", "-I", "--cce-auto-sync"};
  for (const std::string& word : words) {
    for (const std::string_view option : Split(word, ' ')) {
      const auto begins = [&](std::string_view prefix) { return option.starts_with(prefix); };
      if (option == "-g" || (option.size() > 2 && std::ranges::any_of(kPrefixes, begins)))
        options.push_back(OptionFrom(folder, std::string(option)));
    }
  }
}

}  // namespace

std::string OptionFrom(const fs::path& folder, const std::string& option) {
  for (const std::string prefix : {"-I", "--library-headers="}) {
    if (option.starts_with(prefix))
      return prefix + (folder / option.substr(prefix.size())).lexically_normal().string();
  }
  return option;
}

Words KernelOptions(const std::vector<CMakeCall>& calls, const Repository& repository,
                    const std::string& type, const fs::path& file) {
  Words options;
  std::optional<LibrarySettings> settings = SettingsInCalls(calls, file);
  if (!settings) settings = SettingsInTable(repository, type);
  if (settings) {
    if (!settings->auto_sync) options.emplace_back("--cce-auto-sync=off");
    if (settings->mode.starts_with("high_performance")) options.emplace_back("-DHIGH_PERFORMANCE=1");
    if (settings->mode.starts_with("high_precision")) options.emplace_back("-DHIGH_PRECISION=1");
    AddOptions(settings->options, file.parent_path(), options);
  }
  for (const CMakeCall& call : calls) {
    if (GivesOptions(call, type)) AddOptions(call.arguments, call.folder, options);
  }
  return options;
}

}  // namespace pemsim
