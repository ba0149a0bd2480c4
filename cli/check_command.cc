#include <memory>

#include "cli/commands.h"
#include "cli/trial_options.h"
#include "experiments/gate/check.h"

namespace pemsim {

Action CheckCommand(Parser& parser) {
  const auto options = std::make_shared<CheckOptions>();
  parser.RequiredOperand("SUITE", options->suite, "A TOML file of cases");
  parser.Flag("--update", options->update, "Accept the results as the new baselines");
  parser.Text("--base", "REF", options->base,
              "Compare with this git revision, measured now, instead of the baselines");
  parser.Real("--max-regression", "PERCENT", options->max_regression,
              "For cases that set no limit on cycles; the default is 1");
  parser.Repeatable("--only", "CASE", options->only, "Run only this case; may repeat");
  parser.Text("--shard", "I/N", options->shard, "Run only every Nth case, from the Ith");
  parser.Text("--keep", "FOLDER", options->keep, "Keep each case's files and report there");
  AddRunnerOptions(parser, options->runner);
  parser.Text("--markdown", "FILE", options->markdown,
              "Write a summary for a pull request; - is standard output");
  parser.Text("--junit", "FILE", options->junit, "Write JUnit XML");
  parser.Text("--json", "FILE", options->json, "Write every result, metric and change");
  parser.Text("--bencher", "FILE", options->bencher, "Write Bencher's metric format");
  parser.Text("--github-benchmark", "FILE", options->github_benchmark,
              "Write github-action-benchmark's customSmallerIsBetter");
  return [options] { return Check(Installation::OfThisProgram(), *options); };
}

}  // namespace pemsim
