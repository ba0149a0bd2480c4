// What each command does once its arguments are parsed. These throw UserError.
#pragma once

#include <string>
#include <vector>

#include "config/resolve.h"
#include "experiments/output.h"

namespace pemsim {

struct RunArguments {
  ChipOptions chip;
  OutputOptions output;
  std::vector<std::string> defines;
  std::vector<std::string> include_folders;
  std::vector<std::string> library_folders;
  std::string auto_sync = "on";
  int64_t max_cycles = 0;
  std::string cache_control = "none";
  std::vector<std::string> command;
};

struct ConfigArguments {
  ChipOptions chip;
  // A verb and its operands, or just a key or a file.
  std::vector<std::string> words;
};

ExitStatus CompileCommand(const std::vector<std::string>& arguments);
ExitStatus RunCommand(const RunArguments& arguments);
ExitStatus ReportCommand(const std::string& file, const OutputOptions& output);
ExitStatus ConfigCommand(ConfigArguments arguments);

}  // namespace pemsim
