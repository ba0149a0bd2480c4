#include <memory>
#include <utility>

#include "cli/commands.h"
#include "cli/trial_options.h"
#include "experiments/explore/sweep.h"

namespace pemsim {
namespace {

struct Arguments {
  CaseOptions subject;
  Parser::Words placeholders;
  SweepOptions sweep;
};

// The options of `run` that set one value take several here.
ExitStatus Run(Arguments arguments) {
  using enum Axis::Kind;
  RunOptions& run = arguments.subject.run;
  std::vector<Axis>& axes = arguments.sweep.axes;
  if (run.chip.soc.find(',') != std::string::npos)
    axes.push_back(ParseAxis(kSoc, "soc=" + std::exchange(run.chip.soc, "")));
  for (const std::string& text : std::exchange(run.chip.assignments, {}))
    axes.push_back(ParseAxis(kKey, text));
  for (const std::string& text : std::exchange(run.defines, {})) {
    text.find('=') == std::string::npos ? run.defines.push_back(text)
                                        : axes.push_back(ParseAxis(kDefine, text));
  }
  for (const std::string& text : arguments.placeholders) axes.push_back(ParseAxis(kPlaceholder, text));
  arguments.sweep.subject = arguments.subject.ToCase();
  arguments.sweep.runner.stores_results = !run.no_cache;
  const std::unique_ptr<EmptyCache> cache = EmptyCacheIf(run.no_cache);
  return Sweep(Installation::OfThisProgram(), arguments.sweep);
}

}  // namespace

Action SweepCommand(Parser& parser) {
  const auto arguments = std::make_shared<Arguments>();
  SweepOptions& sweep = arguments->sweep;
  parser.Repeatable("-A", "NAME=A,B", arguments->placeholders,
                    "Values for {NAME} in the arguments. -P, -D and --soc-version take lists too, and ranges "
                    "such as 1..4, 0..64+16 and 1..64*2");
  parser.List("--tune", "NAME", sweep.tuned, "Judge each design by the best values of these names");
  parser.Text("--cost", "FORMULA", sweep.cost, "Of config keys and swept names; gives a Pareto front");
  parser.Text("--csv", "FILE", sweep.csv, "Write a row for each point; - is standard output");
  parser.Text("--ranking-csv", "FILE", sweep.designs_csv, "Write the ranked table");
  parser.Text("--html", "FILE", sweep.html, "Write plots and tables as one page");
  AddRunnerOptions(parser, sweep.runner);
  AddCaseOptions(parser, arguments->subject);
  return [arguments] { return Run(*arguments); };
}

}  // namespace pemsim
