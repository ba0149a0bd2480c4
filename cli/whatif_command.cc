#include <memory>

#include "cli/commands.h"
#include "cli/trial_options.h"
#include "experiments/explore/whatif.h"

namespace pemsim {

Action WhatIfCommand(Parser& parser) {
  struct Arguments {
    CaseOptions subject;
    WhatIfOptions options;
  };
  const auto arguments = std::make_shared<Arguments>();
  WhatIfOptions& options = arguments->options;
  parser.Repeatable("--try", "SECTION.key=VALUE", options.edits,
                    "Say what this edit gains, or why it gains nothing; may repeat");
  parser.List("--key", "SECTION.key", options.keys,
              "Rank only these, which may be counts of cores, sizes or the clock");
  parser.Text("--json", "FILE", options.json, "Write every gain; - is standard output");
  parser.Integer("-j,--jobs", 1, options.runner.jobs,
                 "Runs at a time; the default is one for each processor");
  AddCaseOptions(parser, arguments->subject);
  return [arguments] {
    arguments->options.subject = arguments->subject.ToCase();
    const std::unique_ptr<EmptyCache> cache = EmptyCacheIf(arguments->subject.run.no_cache);
    return WhatIf(Installation::OfThisProgram(), arguments->options);
  };
}

}  // namespace pemsim
