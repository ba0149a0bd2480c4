#include "experiments/gate/base_suite.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "profiler/views/terminal.h"
#include "toolkit/cache/cache.h"
#include "toolkit/driver/options.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

Suite ReadAt(const Revision& revision, const Suite& head) {
  const fs::path folder = revision.InCheckout(fs::canonical(head.file.parent_path()));
  const fs::path file = folder / head.file.filename();
  return fs::exists(file) ? ReadSuite(file) : ReadSuite(head.file, folder);
}

std::vector<std::string> BuildAndListReads(const Suite& suite) {
  bool has_failed = false;
  std::string error;
  const Observation observation = WatchFiles([&] {
    try {
      suite.Build();
    } catch (const UserError& failure) {
      has_failed = true;
      error = failure.what();
    }
  });
  if (has_failed && !observation.is_disturbed) throw UserError(error);
  if (has_failed) suite.Build();
  return FilesRead(observation);
}

}  // namespace

BaseSuite::BaseSuite(const Installation& installation, const Suite& head, const std::string& revision)
    : installation_(installation),
      cache_(fs::weakly_canonical(CacheFolder().value_or(installation.root))),
      revision_(head.file.parent_path(), revision),
      suite_(ReadAt(revision_, head)) {
  if (!suite_.build.empty()) read_by_build_ = ForeignFileAmong(BuildAndListReads(suite_), false);
}

Case BaseSuite::Runnable(Case one) const {
  // What the checkout lacks, such as a submodule's files, is left to Objection().
  const auto lead = [&](std::string& word, size_t start = 0) {
    const fs::path own = revision_.InCheckout(word.substr(start));
    std::error_code missing;
    if (own.is_absolute() && fs::exists(own, missing) && !(fs::is_directory(own) && fs::is_empty(own)))
      word.replace(start, std::string::npos, own);
  };
  lead(one.trial.command[ProgramWords(one.trial.command) - 1]);
  for (std::string& flag : one.trial.compiler_flags) {
    if (!flag.starts_with("-D")) lead(flag, std::min(flag.find('/'), flag.size()));
  }
  for (auto* names : {&one.inputs, &one.chip.files, &one.trial.plugins}) {
    for (std::string& name : *names) lead(name);
  }
  // Under the same name as it has in the working tree's case.
  for (const std::string& input : one.inputs) {
    const fs::path path = (one.folder / input).lexically_normal();
    const fs::path shared = revision_.InWorkingTree(path);
    if (fs::exists(path) || !fs::exists(shared) || !revision_.IsUntracked(shared)) continue;
    const fs::path link = path.has_filename() ? path : path.parent_path();
    fs::create_directories(link.parent_path());
    fs::create_symlink(shared, link);
  }
  one.trial.lists_files_read = true;
  return one;
}

// A program or library that was built with the toolkit.
bool BaseSuite::HoldsKernels(const std::string& file) const {
  std::string magic(4, '\0');
  std::error_code missing;
  if (IsWithin(file, installation_.root) || !fs::is_regular_file(file, missing)) return false;
  std::ifstream(file, std::ios::binary).read(magic.data(), std::ssize(magic));
  return magic == "\177ELF" && ReadFile(file).find("libascendcl.so") != std::string::npos;
}

std::string BaseSuite::ForeignFileAmong(const std::vector<std::string>& files, bool are_sources) const {
  for (const std::string& name : files) {
    std::error_code missing;
    const std::string file = fs::weakly_canonical(name, missing);
    const bool is_tool =
        IsWithin(file, installation_.root) || IsWithin(file, revision_.tree()) || IsWithin(file, cache_);
    if (is_tool || !IsWithin(file, revision_.working_tree()) || fs::is_directory(file, missing)) continue;
    if (revision_.Differs(file)) return file;
    if ((are_sources || HoldsKernels(file)) && revision_.IsUntracked(file)) return file;
  }
  return "";
}

std::string BaseSuite::Objection(const Trial& trial, const Measurement& measurement) const {
  std::vector<std::string> sources;
  sources.reserve(measurement.sources.size());
  for (const SourceStamp& source : measurement.sources) sources.push_back(source.path);
  const std::vector<std::string>& read = measurement.files_read;
  for (const std::string& file :
       {read_by_build_, ForeignFileAmong(read, false), ForeignFileAmong(sources, true)}) {
    if (file.empty()) continue;
    return fmt::format(
        "it reads {} from the working tree, and so would be compared with itself. Name that file by a "
        "relative path, "
        "and make programs with the suite's build key",
        Printable(file));
  }
  const std::string& program = trial.command[ProgramWords(trial.command) - 1];
  const bool runs_script = IsSystemFile(program) || IsScriptName(program);
  const auto is_own_code = [&](const std::string& file) {
    return IsWithin(file, revision_.tree()) && (runs_script || !HoldsKernels(program) || HoldsKernels(file));
  };
  if (!suite_.build.empty() || IsWithin(program, revision_.tree()) || std::ranges::any_of(read, is_own_code))
    return "";
  return fmt::format("{} does not come from the repository, and so would be compared with itself",
                     Printable(program));
}

}  // namespace pemsim
