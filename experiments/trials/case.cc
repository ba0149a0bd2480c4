#include "experiments/trials/case.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "experiments/trials/shell.h"
#include "support/text.h"
#include "toolkit/driver/options.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

// Calls `visit(text, is_script)` for each text that may have placeholders.
template <class OneCase, class Visit>
void ForEachText(OneCase& one, Visit visit) {
  for (auto* words : {&one.trial.command, &one.trial.compiler_flags, &one.trial.environment,
                      &one.trial.plugins, &one.inputs, &one.chip.files, &one.chip.assignments}) {
    for (auto& word : *words) visit(word, false);
  }
  for (auto* word :
       {&one.trial.directory, &one.trial.expect, &one.trial.reject, &one.trial.kernel, &one.chip.soc})
    visit(*word, false);
  visit(one.trial.setup, true);
  visit(one.trial.verify, true);
}

// In one pass, so that a value is never searched for placeholders. ${name} is the shell's.
void Substitute(std::string& text, const std::map<std::string, std::string>& values, bool is_script,
                Trial& trial) {
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const bool may_open = text[at] == '{' && (at == 0 || text[at - 1] != '$');
    const auto found = may_open ? values.find(text.substr(at, text.find('}', at) + 1 - at)) : values.end();
    if (found == values.end()) {
      result += text[at++];
      continue;
    }
    const auto& [placeholder, value] = *found;
    result += is_script ? ShellText(text, at, placeholder.size(), value, trial.script_values) : value;
    at += placeholder.size();
  }
  text = std::move(result);
}

// Its copy keeps its relative path if that stays inside the folder.
Input InputAt(const fs::path& folder, const fs::path& name) {
  fs::path relative = name.lexically_normal();
  if (!relative.has_filename()) relative = relative.parent_path();
  const bool inside = relative.is_relative() && !relative.empty() && *relative.begin() != "..";
  return {(folder / relative).lexically_normal(), inside ? relative : relative.filename()};
}

// Scripts, and Python packages.
std::set<fs::path> ScriptsIn(const fs::path& folder) {
  std::error_code missing;
  std::set<fs::path> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    if (IsScriptName(entry.path()) && entry.is_regular_file(missing)) names.insert(entry.path().filename());
    if (entry.is_symlink(missing) || !fs::exists(entry.path() / "__init__.py", missing)) continue;
    for (const fs::path& inner : ScriptsIn(entry.path())) names.insert(entry.path().filename() / inner);
  }
  return names;
}

}  // namespace

bool IsScriptName(const fs::path& name) { return name.extension() == ".py" || name.extension() == ".sh"; }

std::vector<Choice> Combinations(const std::vector<Axis>& axes) {
  constexpr size_t kMost = 100'000;
  std::vector<Choice> choices(1);
  for (const Axis& axis : axes) {
    if (choices.size() * axis.values.size() > kMost)
      throw UserError(fmt::format("with {} there are more than {} combinations", axis.name, Grouped(kMost)));
    std::vector<Choice> longer;
    for (const Choice& choice : choices) {
      for (size_t i = 0; i < axis.values.size(); ++i) longer.emplace_back(choice).push_back(i);
    }
    choices = std::move(longer);
  }
  return choices;
}

std::string LabelOf(const std::vector<Axis>& axes, const Choice& choice) {
  std::vector<std::string> parts(axes.size());
  for (size_t i = 0; i < axes.size(); ++i) parts[i] = axes[i].name + "=" + axes[i].values[choice[i]];
  return Join(parts, ",");
}

bool Case::HasPlaceholder(const std::string& placeholder) const {
  bool found = false;
  ForEachText(*this, [&](const std::string& text, bool) {
    found = found || text.find("{" + placeholder + "}") != std::string::npos;
  });
  return found;
}

Case Case::With(const std::vector<Axis>& axes, const Choice& choice) const {
  Case one = *this;
  std::map<std::string, std::string> values;
  for (size_t i = 0; i < axes.size(); ++i) values["{" + axes[i].name + "}"] = axes[i].values[choice[i]];
  ForEachText(one,
              [&](std::string& text, bool is_script) { Substitute(text, values, is_script, one.trial); });
  for (size_t i = 0; i < axes.size(); ++i) {
    const Axis& axis = axes[i];
    const std::string& value = axis.values[choice[i]];
    if (axis.kind == Axis::Kind::kSoc) one.chip.soc = value;
    if (axis.kind == Axis::Kind::kConfigFile) one.chip.files.push_back(value);
    if (axis.kind == Axis::Kind::kKey) one.chip.assignments.push_back(axis.name + "=" + value);
    if (axis.kind != Axis::Kind::kDefine) continue;
    std::erase_if(one.trial.compiler_flags,
                  [&](const std::string& flag) { return flag.starts_with("-D" + axis.name + "="); });
    one.trial.compiler_flags.push_back("-D" + axis.name + "=" + value);
  }
  return one;
}

std::vector<std::string> Case::FilesNamed() const {
  std::vector<std::string> files;
  for (const auto* names : {&trial.command, &chip.files}) {
    for (const std::string& name : *names) files.push_back(folder / name);
  }
  return files;
}

// Data is never taken unasked, since an old output would pass for a new one.
std::vector<Input> Case::ScriptsNamedIn(const std::string& text, bool with_neighbours) const {
  std::set<fs::path> names;
  for (const std::string& word : PossibleNames(text)) {
    const fs::path name = (fs::path(trial.directory) / word).lexically_normal();
    std::error_code missing;
    if (name.is_absolute() || *name.begin() == ".." || !fs::is_regular_file(folder / name, missing)) continue;
    const bool is_program =
        word.find('/') != std::string::npos &&
        (fs::status(folder / name).permissions() & fs::perms::owner_exec) != fs::perms::none &&
        (word.starts_with("./") || !name.has_extension());
    if (IsScriptName(name) || is_program) names.insert(name);
    if (!IsScriptName(name) || !with_neighbours) continue;
    for (const fs::path& neighbour : ScriptsIn(folder / name.parent_path()))
      names.insert(name.parent_path() / neighbour);
  }
  std::vector<Input> scripts;
  scripts.reserve(names.size());
  for (const fs::path& name : names) scripts.push_back(InputAt(folder, name));
  return scripts;
}

Trial Case::ToTrial(const Chip& resolved) const {
  Trial made = trial;
  made.SetChip(resolved);
  std::error_code missing;
  std::string& program = made.command[ProgramWords(made.command) - 1];
  if (program.find('/') != std::string::npos || IsSourceFile(program) ||
      fs::exists(folder / program, missing))
    program = (folder / program).lexically_normal();
  for (std::string& flag : made.compiler_flags) {
    for (const std::string prefix : {"-I", "--library-headers="}) {
      if (flag.starts_with(prefix))
        flag.replace(prefix.size(), std::string::npos,
                     (folder / flag.substr(prefix.size())).lexically_normal());
    }
  }
  for (const std::string& input : inputs) {
    made.inputs.push_back(InputAt(folder, input));
    if (!fs::exists(made.inputs.back().path, missing))
      throw UserError(fmt::format("the input {} does not exist", made.inputs.back().path));
  }
  for (std::string& plugin : made.plugins) {
    const Input& input = made.inputs.emplace_back(InputAt(folder, plugin));
    if (!fs::exists(input.path, missing))
      throw UserError(fmt::format("the plug-in {} does not exist", input.path));
    plugin = input.name;
  }
  std::vector<std::string> texts = made.command;
  texts.insert(texts.end(), {made.setup, made.verify});
  texts.insert(texts.end(), made.script_values.begin(), made.script_values.end());
  std::ranges::copy(ScriptsNamedIn(Join(texts, "'"), true), std::back_inserter(made.inputs));
  return made;
}

Chip Case::ResolveChip(const Installation& installation, std::vector<std::string>& notices) const {
  ChipOptions options = chip;
  for (std::string& file : options.files) file = folder / file;
  const Config config = ResolveConfig(installation.root, options);
  for (const std::string& notice : config.notices()) {
    if (std::ranges::count(notices, notice) == 0) notices.push_back(notice);
  }
  return config.Validated();
}

}  // namespace pemsim
