#include "experiments/gate/workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/text.h"
#include "toolkit/cache/dependencies.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kData = "data_bytes";
// Metrics. The last varies with the compiler's mood, so it is never worth a note.
constexpr std::array kCounts = {"gm_bytes", "operations", "instructions"};

std::string ShortDigest(const std::string& text) { return Fingerprint(text).substr(0, 16); }

// Of a file or a folder. Scripts in a folder mostly check results, so they are left out.
std::string DataDigest(const fs::path& path) {
  std::error_code missing;
  if (!fs::is_directory(path, missing)) return ContentDigest(path);
  std::string listing;
  for (const fs::path& inner : std::set<fs::path>(fs::directory_iterator(path, missing), {})) {
    if (IsScriptName(inner) || inner.filename() == "__pycache__") continue;
    listing += inner.filename().string() + "=" + DataDigest(inner) + "\n";
  }
  return Fingerprint(listing);
}

std::optional<Change> ChangeOf(const KernelChange& kernel, const char* name) {
  if (kernel.before == nullptr || kernel.after == nullptr) return std::nullopt;
  const std::optional<double> before = FigureNamed(kernel.before->work, name);
  const std::optional<double> after = FigureNamed(kernel.after->work, name);
  if (!before || !after) return std::nullopt;
  return Change{name, *before, *after};
}

std::string Text(const KernelChange& kernel, const Change& change) {
  return fmt::format("{} of {} {}", change.name, Printable(kernel.cycles.name), change.Text());
}

}  // namespace

std::vector<std::string> SettingsOf(const Case& one) {
  std::map<std::string, std::string> values;
  const auto assign = [&](const std::string& kind, std::string_view text) {
    const size_t equals = std::min(text.find('='), text.size());
    values[kind + std::string(text.substr(0, equals))] = text.substr(equals);
  };
  const auto add_file = [&](const std::string& name) {
    values["input " + name] = "=" + ShortDigest(DataDigest(one.folder / name));
  };
  const Trial& trial = one.trial;
  const std::vector<std::string>& flags = trial.compiler_flags;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] == "-D" && i + 1 < flags.size())
      assign("define ", flags[++i]);
    else if (flags[i].starts_with("-D"))
      assign("define ", flags[i].substr(2));
  }
  for (const std::string& setting : trial.environment) assign("env ", setting);
  for (const std::string& input : one.inputs) {
    if (!IsScriptName(input)) add_file(input);
  }
  const std::vector<std::string> arguments(trial.command.begin() + ProgramWords(trial.command),
                                           trial.command.end());
  std::ranges::for_each(FilesNamedBy(arguments), add_file);
  std::ranges::for_each(FilesNamedBy(trial.environment), add_file);
  for (const Input& script : one.ScriptsNamedIn(trial.setup, false)) add_file(script.name);
  if (!trial.setup.empty())
    values["setup"] = "=" + ShortDigest(trial.setup + Join(trial.script_values, "\n"));
  std::vector<std::string> settings;
  settings.reserve(values.size());
  for (const auto& [name, value] : values) settings.push_back(Printable(name + value));
  return settings;
}

Figures WorkOf(const KernelSummary& kernel, const Measurement& measurement) {
  Figures work = {{kData, FigureNamed(measurement.data_bytes, kernel.name).value_or(0)}};
  for (const char* name : kCounts) work.push_back({name, FigureNamed(kernel.metrics, name).value_or(0)});
  std::ranges::sort(work, {}, &Figure::name);
  return work;
}

std::string SettingChanges(const std::vector<std::string>& before, const std::vector<std::string>& after,
                           const std::vector<std::string>& tunables) {
  const auto only_in = [&](const std::vector<std::string>& side, const std::vector<std::string>& other) {
    std::vector<std::string> settings;
    for (const std::string& setting : side) {
      const std::string kind_and_name = setting.substr(0, setting.find('='));
      const std::string name = kind_and_name.substr(kind_and_name.find(' ') + 1);
      if (std::ranges::count(other, setting) == 0 && std::ranges::count(tunables, name) == 0)
        settings.push_back(setting);
    }
    return Join(settings, ", ");
  };
  const std::string old = only_in(before, after);
  const std::string now = only_in(after, before);
  if (old.empty() && now.empty()) return "";
  return fmt::format("it has {} where its baseline has {}", now.empty() ? "nothing" : now,
                     old.empty() ? "nothing" : old);
}

std::string WorkloadChange(const KernelChange& kernel, const std::string& setting_changes, double margin) {
  // A tiling may lose a field, and the last tile may be padded otherwise.
  constexpr double kSlackBytes = 512;
  const std::optional<Change> data = ChangeOf(kernel, kData);
  if (!data) return "";
  if (!setting_changes.empty()) {
    if (data->after != data->before) return setting_changes + ", and " + Text(kernel, *data);
    for (const char* name : kCounts) {
      const std::optional<Change> count = ChangeOf(kernel, name);
      if (count && count->after < count->before) return setting_changes + ", and " + Text(kernel, *count);
    }
  }
  const double slack = std::min(kSlackBytes * static_cast<double>(kernel.before->launches), data->before / 4);
  const bool has_shrunk = -data->Percent() > margin && data->before - data->after > slack;
  return has_shrunk ? "it works on less data than its baseline: " + Text(kernel, *data) : "";
}

std::string WorkSaved(const KernelChange& kernel, double margin) {
  for (const char* name : {kCounts[0], kCounts[1]}) {
    const std::optional<Change> count = ChangeOf(kernel, name);
    if (count && -count->Percent() > margin)
      return Text(kernel, *count) +
             " on the same data. Unless that is an optimisation, the workload has shrunk";
  }
  return "";
}

}  // namespace pemsim
