#include <memory>

#include "cli/commands.h"
#include "cli/trial_options.h"
#include "experiments/gate/check.h"

namespace pemsim {

Action CheckCommand(Parser& parser) {
  struct Arguments : CheckOptions {
    PolicyOptions findings;
    bool no_cache = false;
  };
  const auto options = std::make_shared<Arguments>();
  parser.RequiredOperand("SUITE", options->suite, "A TOML file of cases");
  parser.Flag("--update", options->update, "Accept the results as the new baselines");
  parser.Text("--base", "REF", options->base,
              "Compare with this git revision, measured now, instead of the baselines");
  parser.Real("--max-regression", "PERCENT", options->max_regression,
              "For cases that set no limit on cycles; the default is 1");
  parser.Repeatable("--only", "CASE", options->only, "Run only this case; may repeat");
  parser.Text("--shard", "I/N", options->shard, "Run only every Nth case, from the Ith");
  parser.Text("--keep", "FOLDER", options->keep, "Keep each case's files and report there");
  AddPolicyOptions(parser, options->findings);
  AddCacheOption(parser, options->no_cache);
  AddRunnerOptions(parser, options->runner);
  parser.Text("--markdown", "FILE", options->markdown,
              "Write a summary for a pull request; - is standard output");
  parser.Text("--junit", "FILE", options->junit, "Write JUnit XML");
  parser.Text("--json", "FILE", options->json, "Write every result, metric and change");
  parser.Text("--bencher", "FILE", options->bencher, "Write Bencher's metric format");
  parser.Text("--github-benchmark", "FILE", options->github_benchmark,
              "Write github-action-benchmark's customSmallerIsBetter");
  return [options] {
    options->policy = options->findings.Policy();
    options->runner.stores_results = !options->no_cache;
    const std::unique_ptr<EmptyCache> cache = EmptyCacheIf(options->no_cache);
    return Check(Installation::OfThisProgram(), *options);
  };
}

}  // namespace pemsim
