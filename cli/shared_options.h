// Options that several commands take.
#pragma once

#include <memory>

#include "cli/parser.h"
#include "config/resolve.h"
#include "experiments/output.h"
#include "experiments/run.h"
#include "toolkit/cache/cache.h"

namespace pemsim {

void AddChipOptions(Parser& parser, ChipOptions& chip);
// Prints the config's notices.
Config ResolveAndNotify(const ChipOptions& options);

struct PolicyOptions {
  bool werror = false;
  std::vector<std::string> allowed;

  // Throws UserError.
  FindingPolicy Policy() const;
};

void AddPolicyOptions(Parser& parser, PolicyOptions& policy);

void AddCacheOption(Parser& parser, bool& no_cache);
// What that option asks for lasts as long as the result does.
std::unique_ptr<EmptyCache> EmptyCacheIf(bool no_cache);

// How to build and run a program.
struct RunOptions {
  ChipOptions chip;
  RunSettings settings;  // But for the chip and the budget.
  std::optional<int64_t> max_cycles;
  std::vector<std::string> defines;
  std::vector<std::string> include_folders;
  std::vector<std::string> library_folders;
  bool auto_sync = true;
  PolicyOptions policy;
  bool no_cache = false;

  RunRequest Request(const std::vector<std::string>& command) const;
};

// Which launches to profile, or to show.
struct ChoiceOptions {
  std::string kernel;
  std::optional<int64_t> skip_any;
  std::optional<int64_t> skip;
  std::optional<int64_t> count;
  bool needs_range = false;
  std::vector<std::string> ranges;

  // Throws UserError for a malformed expression.
  LaunchChoice Choice() const;
};

void AddChoiceOptions(Parser& parser, ChoiceOptions& choice);
void AddRunOptions(Parser& parser, RunOptions& run);
void AddOutputOptions(Parser& parser, OutputOptions& output);

// Runs the command, and shows and saves its report.
ExitStatus RunAndReport(const RunOptions& run, const ChoiceOptions& choice, const OutputOptions& output,
                        const std::vector<std::string>& command);

}  // namespace pemsim
