#include <memory>

#include "cli/commands.h"
#include "cli/shared_options.h"

namespace pemsim {
namespace {

struct Arguments {
  RunOptions run;
  OutputOptions output;
  std::vector<std::string> command;
};

ExitStatus Run(const Arguments& arguments) {
  if (arguments.command.empty()) throw UserError("run needs a program or a source file");
  return RunAndReport(arguments.run, arguments.output, arguments.command);
}

}  // namespace

Action RunCommand(Parser& parser) {
  const auto arguments = std::make_shared<Arguments>();
  AddRunOptions(parser, arguments->run);
  AddOutputOptions(parser, arguments->output);
  parser.Program(arguments->command);
  return [arguments] { return Run(*arguments); };
}

}  // namespace pemsim
