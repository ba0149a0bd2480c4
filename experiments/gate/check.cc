#include "experiments/gate/check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "experiments/gate/exports.h"
#include "experiments/gate/revision.h"
#include "experiments/trials/destination.h"
#include "experiments/trials/suite.h"
#include "sim/text.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

constexpr double kDefaultMaxRegression = 1;

struct Shard {
  int64_t index = 0;
  int64_t count = 1;
};

Shard ParseShard(const std::string& text) {
  if (text.empty()) return {};
  const std::vector<std::string_view> parts = Split(text, '/');
  const double index = ParseNumber(parts.front()).value_or(0);
  const double count = ParseNumber(parts.back()).value_or(0);
  if (parts.size() != 2 || index < 1 || index > count || count > 1e9 || index != std::floor(index) ||
      count != std::floor(count))
    throw UserError(fmt::format("--shard is {}, but must be like 2/4, counting from 1", text));
  return {static_cast<int64_t>(index) - 1, static_cast<int64_t>(count)};
}

bool IsNamed(const std::string& name, const std::string& wanted) {
  return name == wanted || name.starts_with(wanted + "[");
}

std::vector<Case> Select(const Suite& suite, const CheckOptions& options) {
  std::vector<std::string> names;
  names.reserve(suite.cases.size());
  for (const Case& one : suite.cases) names.push_back(one.name);
  for (const std::string& wanted : options.only) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return IsNamed(name, wanted); }))
      throw UserError(
          fmt::format("{} has no case {}; did you mean {}?", options.suite, wanted, Nearest(wanted, names)));
  }
  const Shard shard = ParseShard(options.shard);
  std::vector<Case> chosen;
  int64_t seen = 0;
  for (Case one : suite.cases) {
    const bool wanted =
        options.only.empty() ||
        std::ranges::any_of(options.only, [&](const std::string& name) { return IsNamed(one.name, name); });
    if (!wanted || seen++ % shard.count != shard.index) continue;
    if (std::ranges::count(one.limits, "cycles", &Limit::metric) == 0) one.limits.push_back({"cycles"});
    Limit& cycles = *std::ranges::find(one.limits, "cycles", &Limit::metric);
    cycles.max_regression =
        cycles.max_regression.value_or(options.max_regression.value_or(kDefaultMaxRegression));
    chosen.push_back(std::move(one));
  }
  return chosen;
}

class Gate {
 public:
  Gate(const Installation& installation, const CheckOptions& options)
      : installation_(installation), options_(options), runner_(installation, options.runner) {}

  CaseResults Run() {
    if (!options_.base.empty()) MeasureBase();
    suite_.Build();
    CaseResults results;
    const std::vector<Made> made = Measure(cases_, options_.keep);
    for (size_t i = 0; i < cases_.size(); ++i) {
      CaseResult& result = results.emplace_back(JudgeAlone(cases_[i], made[i].measurement));
      result.reproduce = Reproduction(" --only " + ShellQuoted(result.name));
      if (!result.measurement.ok()) continue;
      const Baseline now = MakeBaseline(cases_[i], made[i].trial, result.measurement.summary);
      options_.update ? Accept(now, result) : Compare(cases_[i], now, result);
    }
    // One shard speaks for the whole suite.
    if (options_.only.empty() && ParseShard(options_.shard).index == 0) AddMissingCases(results);
    return results;
  }

  std::string HowMade() const { return pemsim::HowMade(measurements_); }

 private:
  struct Made {
    Trial trial;
    Measurement measurement;
  };

  std::vector<Made> Measure(const std::vector<Case>& cases, const std::string& keep) {
    std::vector<std::string> folders;
    std::vector<Case> detailed = cases;
    for (Case& one : detailed) {
      one.trial.detailed = true;
      if (!keep.empty()) folders.push_back(BaselinePath(fs::absolute(keep), one.name).replace_extension());
    }
    std::vector<Trial> trials;
    std::vector<Made> made;
    for (Measurement& measurement : RunCases(installation_, runner_, detailed, trials, folders)) {
      measurements_.push_back({.verdict = measurement.verdict, .source = measurement.source});
      made.push_back({trials[made.size()], std::move(measurement)});
    }
    return made;
  }

  // By the revision's own suite file, if it has one.
  void MeasureBase() {
    const fs::path folder = CheckOut(suite_.file.parent_path(), options_.base, scratch_.path());
    const fs::path file = folder / suite_.file.filename();
    const Suite base = fs::exists(file) ? ReadSuite(file) : ReadSuite(suite_.file, folder);
    base.Build();
    std::vector<Case> shared;
    for (const Case& old : base.cases) {
      base_names_.push_back(old.name);
      const auto now = std::ranges::find(cases_, old.name, &Case::name);
      if (now != cases_.end()) shared.emplace_back(old).limits = now->limits;
    }
    const std::vector<Made> made = Measure(shared, "");
    for (size_t i = 0; i < shared.size(); ++i) base_[shared[i].name] = {shared[i], made[i]};
  }

  std::optional<Baseline> BaselineOf(const Case& one, CaseResult& result) const {
    if (!options_.base.empty()) {
      const auto found = base_.find(one.name);
      if (found == base_.end()) {
        if (result.passes()) result.outcome = "new";
        return std::nullopt;
      }
      const auto& [old, made] = found->second;
      if (made.measurement.ok()) return MakeBaseline(old, made.trial, made.measurement.summary);
      result.Fail("no_baseline", ExitStatus::kBadUsage,
                  fmt::format("at {} it cannot be measured: {}", options_.base, made.measurement.reason));
      return std::nullopt;
    }
    const fs::path path = BaselinePath(suite_.baselines, one.name);
    try {
      if (std::optional<Baseline> baseline = fs::exists(path) ? ReadBaseline(path) : std::nullopt)
        return baseline;
      result.Fail("no_baseline", ExitStatus::kBadUsage,
                  fmt::format("there is no baseline {}; run with --update, and commit it", ShortPath(path)));
    } catch (const UserError& error) {
      result.Fail("no_baseline", ExitStatus::kBadUsage, error.what());
    }
    return std::nullopt;
  }

  void Compare(const Case& one, const Baseline& now, CaseResult& result) const {
    if (std::optional<Baseline> baseline = BaselineOf(one, result))
      JudgeAgainst(one, now, std::move(*baseline), result);
  }

  // A file that would differ only in its commit is left alone.
  void Accept(Baseline now, CaseResult& result) {
    if (!result.passes()) return;
    CaseResult unjudged;
    result.baseline = BaselineOf({now.name}, unjudged);
    if (result.baseline) now.commit = result.baseline->commit;
    if (result.baseline && BaselineText(*result.baseline) == BaselineText(now)) return;
    if (!head_) head_ = HeadCommit(suite_.file.parent_path());
    now.commit = *head_;
    fs::create_directories(suite_.baselines);
    ReplaceFile(BaselinePath(suite_.baselines, now.name), BaselineText(now));
    result.outcome = result.baseline ? "updated" : "new";
  }

  std::vector<std::string> BaselineNames() const {
    std::error_code missing;
    std::vector<std::string> names;
    for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(suite_.baselines, missing), {})) {
      const auto is_its = [&](const Case& one) { return BaselinePath(suite_.baselines, one.name) == path; };
      if (path.extension() != ".toml" || std::ranges::any_of(suite_.cases, is_its)) continue;
      const std::optional<Baseline> baseline = ReadBaseline(path);
      if (baseline && BaselinePath(suite_.baselines, baseline->name) == path) names.push_back(baseline->name);
    }
    return names;
  }

  void AddMissingCases(CaseResults& results) const {
    for (const std::string& name : options_.base.empty() ? BaselineNames() : base_names_) {
      if (std::ranges::count(suite_.cases, name, &Case::name) > 0) continue;
      if (options_.update) {
        fs::remove(BaselinePath(suite_.baselines, name));
        fmt::print(stderr, "pemsim: removed the baseline of {}, which is no longer a case\n",
                   Printable(name));
        continue;
      }
      results.push_back({.name = name, .reproduce = Reproduction("")});
      results.back().Fail(
          "missing_case", ExitStatus::kBadUsage,
          options_.base.empty()
              ? "it has a baseline but is not in the suite; if that is meant, run with --update"
              : fmt::format("it is in the suite at {} but not in this one", options_.base));
    }
  }

  std::string Reproduction(const std::string& selection) const {
    return "pemsim check " + ShellQuoted(options_.suite) + selection +
           (options_.base.empty() ? "" : " --base " + ShellQuoted(options_.base)) +
           (options_.max_regression ? fmt::format(" --max-regression {}", *options_.max_regression) : "");
  }

  const Installation& installation_;
  const CheckOptions& options_;
  Suite suite_ = ReadSuite(options_.suite);
  std::vector<Case> cases_ = Select(suite_, options_);
  TrialRunner runner_;
  TemporaryDirectory scratch_;
  std::vector<Measurement> measurements_;
  std::vector<std::string> base_names_;
  std::map<std::string, std::pair<Case, Made>> base_;
  std::optional<std::string> head_;
};

}  // namespace

ExitStatus Check(const Installation& installation, const CheckOptions& options) {
  if (options.update && !options.base.empty())
    throw UserError("--update writes baselines and --base does without them; give one");
  if (!options.keep.empty() && !options.runner.scheduler.empty())
    throw UserError("--keep needs the cases to run here, with no --scheduler");
  if (options.max_regression && !(*options.max_regression >= 0))
    throw UserError("--max-regression must be a percentage from 0 up");
  const std::array destinations = {options.markdown, options.junit, options.json, options.bencher,
                                   options.github_benchmark};
  std::ranges::for_each(destinations, CheckDestination);
  Gate gate(installation, options);
  const CaseResults results = gate.Run();
  WriteTo(options.markdown, [&] { return ResultsMarkdown(results); });
  WriteTo(options.junit, [&] { return ResultsJunit(fs::path(options.suite).stem(), results); });
  WriteTo(options.json, [&] { return ResultsJson(results); });
  WriteTo(options.bencher, [&] { return BencherJson(results); });
  WriteTo(options.github_benchmark, [&] { return GithubBenchmarkJson(results); });
  ExitStatus status = ExitStatus::kSuccess;
  for (const CaseResult& result : results) status = Worse(status, result.status);
  // An export may have taken standard output, and some do not say why a case failed.
  FILE* const stream = std::ranges::count(destinations, "-") == 0 ? stdout : stderr;
  if (stream == stdout || status != ExitStatus::kSuccess)
    fmt::print(stream, "{}{} ({})\n", ResultsText(results, Terminal::Of(fileno(stream))), Headline(results),
               gate.HowMade());
  return status;
}

}  // namespace pemsim
