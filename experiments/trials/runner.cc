#include "experiments/trials/runner.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "experiments/run.h"
#include "experiments/trials/cluster.h"
#include "experiments/trials/result_store.h"
#include "sim/archive.h"
#include "sim/text.h"

namespace pemsim {
namespace {

// On a terminal it is one line that is rewritten and then erased. In a log it is a line now and then.
class Progress {
 public:
  Progress(std::string_view verb, size_t total) : verb_(verb), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (on_terminal_ && done_ > 0) std::fputs("\r\033[K", stderr);
  }

  void Step() {
    const std::lock_guard lock(mutex_);
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    if (++done_ == total_ || seconds - shown_ < (on_terminal_ ? 0.1 : 10)) return;
    shown_ = seconds;
    fmt::print(stderr, "{}pemsim: {} {} of {}, about {:.0f} s left{}", on_terminal_ ? "\r\033[K" : "", verb_,
               done_, total_, seconds * static_cast<double>(total_ - done_) / static_cast<double>(done_),
               on_terminal_ ? "" : "\n");
  }

 private:
  std::string_view verb_;
  size_t total_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  size_t done_ = 0;
  double shown_ = 0;
};

// A worker on another machine has no sources.
void FillSourceText(Measurement& measurement) {
  for (const SourceStamp& stamp : measurement.sources) {
    std::optional<std::string> text;
    std::vector<std::string_view> lines;
    for (KernelSummary& kernel : measurement.summary.kernels) {
      for (LineCost& line : kernel.lines) {
        if (!line.text.empty() || line.file != stamp.path) continue;
        if (!text) {
          std::error_code missing;
          text = std::filesystem::is_regular_file(stamp.path, missing) ? ReadFile(stamp.path) : "";
          if (Fingerprint(*text) == stamp.fingerprint) lines = Split(*text, '\n');
        }
        if (std::cmp_less_equal(line.line, lines.size())) line.text = Trimmed(lines[line.line - 1]);
      }
    }
  }
}

}  // namespace

TrialRunner::TrialRunner(const Installation& installation, const RunnerOptions& options)
    : installation_(installation),
      options_(options),
      threads_(options.jobs.value_or(0)),
      pool_(installation, {threads_, !options.no_retiming, options.keeps_recordings}) {}

void TrialRunner::Build(std::vector<Trial>& trials, Results& results) const {
  std::map<std::vector<std::string>, std::vector<size_t>> by_program;
  for (size_t i = 0; i < trials.size(); ++i) {
    std::vector<std::string> key = trials[i].compiler_flags;
    key.insert(key.end(), trials[i].command.begin(),
               trials[i].command.begin() + ProgramWords(trials[i].command));
    by_program[key].push_back(i);
  }
  std::vector<const std::vector<size_t>*> programs;
  programs.reserve(by_program.size());
  for (const auto& [key, users] : by_program) programs.push_back(&users);
  Progress progress("built", programs.size());
  ParallelFor(programs.size(), threads_, [&](size_t program) {
    const std::vector<size_t>& users = *programs[program];
    const Trial first = trials[users.front()];
    const ptrdiff_t words = ProgramWords(first.command);
    try {
      const std::vector<std::string> built = CommandLine(
          installation_, {{}, {first.command.begin(), first.command.begin() + words}, first.compiler_flags},
          scratch_.path());
      if (built.front().starts_with('/') && access(built.front().c_str(), X_OK) != 0)
        throw UserError(
            fmt::format("cannot run {}: {}", built.front(), std::generic_category().message(errno)));
      for (const size_t i : users) {
        std::vector<std::string>& command = trials[i].command;
        command.insert(command.erase(command.begin(), command.begin() + words), built.begin(), built.end());
      }
    } catch (const UserError& error) {
      for (const size_t i : users) results[i] = {Verdict::kBuild, error.what()};
    }
    progress.Step();
  });
}

std::vector<Measurement> TrialRunner::Run(std::vector<Trial> trials, const std::vector<std::string>& keep) {
  const StopGuard guard;
  std::string identity;
  if (options_.resumes) Pack(trials, identity);
  ResultStore store(installation_, !options_.no_cache && keep.empty(),
                    options_.resumes ? Fingerprint(identity) : "");
  Results results(trials.size());
  Build(trials, results);

  std::vector<size_t> places;
  std::vector<Trial> pending;
  std::vector<std::string> kept;
  for (size_t i = 0; i < trials.size() && !StopGuard::Requested(); ++i) {
    if (!results[i]) results[i] = store.Find(trials[i]);
    if (results[i]) continue;
    places.push_back(i);
    pending.push_back(trials[i]);
    if (!keep.empty()) kept.push_back(keep[i]);
  }
  Progress progress("ran", pending.size());
  const auto on_done = [&](size_t i, Measurement measurement) {
    // The signal may be what it failed of.
    if (StopGuard::Requested() && !measurement.ok()) return;
    FillSourceText(measurement);
    store.Keep(pending[i], measurement);
    results[places[i]] = std::move(measurement);
    progress.Step();
  };
  if (options_.scheduler.empty() || pending.empty()) {
    pool_.Run(pending, on_done, kept);
  } else {
    RunOnCluster(installation_, options_.scheduler, !options_.no_retiming, pending, on_done);
  }
  if (StopGuard::Requested())
    throw UserError(options_.resumes ? "interrupted; the same command carries on from here" : "interrupted");

  std::vector<Measurement> measurements;
  measurements.reserve(results.size());
  for (std::optional<Measurement>& result : results)
    measurements.push_back(std::move(result).value_or(Measurement{Verdict::kLost}));
  if (std::ranges::count(measurements, Verdict::kLost, &Measurement::verdict) == 0) store.DropJournal();
  return measurements;
}

std::vector<Measurement> RunCases(const Installation& installation, TrialRunner& runner,
                                  const std::vector<Case>& cases, std::vector<Trial>& trials,
                                  const std::vector<std::string>& keep) {
  std::vector<Measurement> measurements(cases.size());
  trials.assign(cases.size(), {});
  std::vector<Trial> ready;
  std::vector<std::string> kept;
  std::vector<std::string> notices;
  for (size_t i = 0; i < cases.size(); ++i) {
    Verdict trouble = Verdict::kConfig;
    try {
      const Chip chip = cases[i].ResolveChip(installation, notices);
      trouble = Verdict::kSetup;
      ready.push_back(trials[i] = cases[i].ToTrial(chip));
      if (!keep.empty()) kept.push_back(keep[i]);
    } catch (const UserError& error) {
      measurements[i] = {trouble, error.what()};
    }
  }
  for (const std::string& notice : notices) fmt::print(stderr, "pemsim: note: {}\n", notice);
  std::vector<Measurement> made = runner.Run(std::move(ready), kept);
  auto next = made.begin();
  for (Measurement& measurement : measurements) {
    if (measurement.ok()) measurement = std::move(*next++);
  }
  return measurements;
}

std::string HowMade(const std::vector<Measurement>& measurements) {
  constexpr std::array kWays = {"run in full", "re-timed", "known already"};
  std::vector<std::string> parts;
  for (size_t way = 0; way < kWays.size(); ++way) {
    const auto count = std::ranges::count_if(measurements, [&](const Measurement& one) {
      return Index(one.source) == way && one.verdict != Verdict::kBuild && one.verdict != Verdict::kConfig;
    });
    if (count > 0) parts.push_back(fmt::format("{} {}", count, kWays[way]));
  }
  return parts.empty() ? "none run" : Join(parts, ", ");
}

}  // namespace pemsim
