#include <memory>

#include "cli/commands.h"
#include "cli/shared_options.h"

namespace pemsim {
namespace {

struct Arguments {
  std::string file;
  OutputOptions output;
};

ExitStatus Show(const Arguments& arguments) {
  CheckOutputs(arguments.output);
  WriteOutputs(OpenReport(arguments.file), arguments.output);
  return ExitStatus::kSuccess;
}

}  // namespace

Action ReportCommand(Parser& parser) {
  const auto arguments = std::make_shared<Arguments>();
  parser.RequiredOperand("FILE", arguments->file, "A .pemrep file");
  AddOutputOptions(parser, arguments->output);
  return [arguments] { return Show(*arguments); };
}

}  // namespace pemsim
