#include "experiments/trials/full_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "experiments/run.h"
#include "profiler/collect/pattern.h"
#include "profiler/formats/report_file.h"
#include "profiler/report/report_builder.h"
#include "profiler/views/findings.h"
#include "sim/files.h"
#include "sim/text.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

// What coreutils' timeout exits with.
constexpr int kTimedOut = 124;

Command InFolder(const fs::path& folder, const std::vector<std::string>& words) {
  return Command{.arguments = {"sh", "-c", R"(exec "$@" </dev/null)", "sh"}, .folder = folder}.Add(words);
}

std::string Tail(std::string_view output) {
  constexpr size_t kLines = 12;
  constexpr size_t kBytes = 4000;
  std::vector<std::string> lines;
  for (const std::string_view line :
       Split(Trimmed(output.substr(output.size() - std::min(output.size(), kBytes))), '\n'))
    lines.push_back(Printable(line));
  lines.erase(lines.begin(), lines.end() - static_cast<ptrdiff_t>(std::min(lines.size(), kLines)));
  return Join(lines, "\n");
}

std::optional<std::string> LineWith(const std::string& pattern, std::string_view output) {
  const Pattern compiled(pattern);
  for (std::string_view line : Split(output, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (compiled.FoundIn(std::string(line))) return Printable(line);
  }
  return std::nullopt;
}

std::string OneLine(const Report& report, const Finding& finding) {
  const SourceLine where =
      finding.mentions.empty() ? SourceLine() : LineOf(report.At(finding.mentions.front().site));
  return fmt::format("{}{}: {}", Name(finding.kind), where.line == 0 ? "" : " at " + ShortLine(where),
                     Printable(finding.message));
}

class Attempt {
 public:
  Attempt(const Installation& installation, const Trial& trial, const fs::path& keep)
      : installation_(installation),
        trial_(trial),
        keep_(keep),
        work_(keep.empty() ? scratch_.path() / "work" : keep / "work") {}

  FullRun Run(bool records) {
    const Chip chip = trial_.ToChip();
    CopyInputs();
    if (!trial_.setup.empty()) {
      const Termination setup = Start({"sh", "-c", trial_.setup});
      if (!setup.ok())
        return {Fail(Verdict::kSetup, ReplacedAll(DescribeFailure(setup), "the program", "the setup command"),
                     setup)};
    }
    RunSettings settings{.chip = chip,
                         .empty_caches = trial_.empty_caches,
                         .check = trial_.check,
                         .computes_values = trial_.computes_values,
                         .records_tape = records};
    for (const std::string& name : trial_.plugins) settings.plugins.push_back(fs::absolute(work_ / name));
    if (trial_.max_cycles > 0) settings.max_cycles = Cycles(trial_.max_cycles);
    const Termination ending = Start(
        trial_.command, PrepareRun(installation_, {settings, trial_.command}, scratch_.path()).environment);
    const Report report = Gather(chip);
    FullRun run{Judge(report, ending)};
    if (!keep_.empty()) SaveReport(report, keep_ / "report.pemrep");
    if (records && run.measurement.ok())
      run.recording = std::make_shared<Recording>(scratch_.path(), chip, run.measurement);
    return run;
  }

 private:
  void CopyInputs() const {
    fs::remove_all(work_);
    fs::create_directories(work_ / trial_.directory);
    for (const Input& input : trial_.inputs) {
      const fs::path copy = work_ / input.name;
      fs::create_directories(copy.parent_path());
      fs::copy(input.path, copy, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    }
  }

  Termination Start(const std::vector<std::string>& words,
                    const std::map<std::string, std::string>& environment = {}) const {
    Command limited;
    if (trial_.timeout_seconds > 0)
      limited.Add({"timeout", "--kill-after=5", std::to_string(trial_.timeout_seconds)});
    Command command = InFolder(work_ / trial_.directory, limited.Add(words).arguments);
    command.environment = environment;
    for (const std::string& setting : trial_.environment) {
      const std::string name = setting.substr(0, setting.find('='));
      std::string& value = command.environment[name];
      value += (value.empty() ? "" : ":") + setting.substr(name.size() + 1);
    }
    return RunCaptured(command);
  }

  Report Gather(const Chip& chip) {
    ReportBuilder builder(chip);
    const auto add_bundle = [&](std::string_view bytes) {
      builder.AddBundle(bytes);
      for (SourceStamp& stamp : ParseBundle(bytes).sources) result_.sources.push_back(std::move(stamp));
    };
    ReadSpool(SpoolIn(scratch_.path()),
              {add_bundle, [&](LaunchRecord launch) { builder.AddLaunch(std::move(launch)); },
               [](const HostRecord&) {}});
    result_.libraries = ReadLoadedFiles(scratch_.path());
    std::erase_if(result_.libraries,
                  [&](const std::string& path) { return path.starts_with(work_.string()); });
    result_.summary = Summarise(builder.report(), trial_.detailed, trial_.kernel);
    return std::move(builder.report());
  }

  Measurement Fail(Verdict verdict, const std::string& reason, const Termination& ending) {
    const bool stopped = ending.signal == SIGINT || ending.signal == SIGTERM || ending.signal == SIGKILL ||
                         ending.signal == SIGHUP;
    const bool timed_out = trial_.timeout_seconds > 0 && ending.exit_code == kTimedOut;
    result_.verdict = timed_out ? Verdict::kTimeout : stopped ? Verdict::kLost : verdict;
    result_.reason = timed_out ? "it was stopped after " + Counted(trial_.timeout_seconds, "second") : reason;
    result_.output = std::string(Trimmed(Tail(ending.output) + "\n" + result_.output));
    return result_;
  }

  Measurement Judge(const Report& report, const Termination& ending) {
    for (const ReportedFinding& reported : report.findings) {
      const Finding& finding = reported.finding;
      const bool counts =
          reported.launch >= 0 && Pattern(trial_.kernel).FoundIn(report.launches[reported.launch].kernel);
      if (finding.kind == FindingKind::kIdleLaunch && counts) result_.idleness = OneLine(report, finding);
      if (finding.severity != Severity::kError) continue;
      result_.output = FormatFindings(report, {});
      return Fail(finding.kind == FindingKind::kBudget ? Verdict::kBudget : Verdict::kFault,
                  OneLine(report, finding), ending);
    }
    // Without values a program cannot pass its own check, and nothing can be verified.
    if (ending.signal != 0 || (!ending.ok() && (trial_.computes_values || ending.exit_code == kTimedOut ||
                                                result_.summary.kernels.empty())))
      return Fail(Verdict::kFailed, DescribeFailure(ending), ending);
    if (result_.summary.kernels.empty()) {
      return Fail(Verdict::kNoLaunch,
                  trial_.kernel.empty() ? "the program launched no kernel"
                                        : "the program launched no kernel that matches " + trial_.kernel,
                  ending);
    }
    if (!trial_.computes_values) return result_;
    Termination verified;
    if (!trial_.verify.empty()) verified = Start({"sh", "-c", trial_.verify});
    if (!verified.ok())
      return Fail(Verdict::kWrong,
                  ReplacedAll(DescribeFailure(verified), "the program", "the verify command"), verified);
    verified.output = ending.output + (ending.output.ends_with('\n') ? "" : "\n") + verified.output;
    if (!trial_.expect.empty() && !LineWith(trial_.expect, verified.output))
      return Fail(Verdict::kWrong, "no line of the output matches " + trial_.expect, verified);
    if (const auto line = trial_.reject.empty() ? std::nullopt : LineWith(trial_.reject, verified.output))
      return Fail(Verdict::kWrong, "the output has the line: " + *line, verified);
    return result_;
  }

  const Installation& installation_;
  const Trial& trial_;
  const fs::path& keep_;
  TemporaryDirectory scratch_;
  fs::path work_;
  Measurement result_;
};

}  // namespace

FullRun RunInFull(const Installation& installation, const Trial& trial, bool records, const fs::path& keep) {
  try {
    return Attempt(installation, trial, keep).Run(records);
  } catch (const std::exception& error) {
    return {{Verdict::kLost, error.what()}};
  }
}

Termination RunShell(const std::string& script, const fs::path& folder) {
  return RunCaptured(InFolder(folder, {"sh", "-c", script}));
}

std::string ShellQuoted(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+./:,=@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  return !word.empty() && std::ranges::all_of(word, is_plain) ? word
                                                              : "'" + ReplacedAll(word, "'", R"('\'')") + "'";
}

}  // namespace pemsim
