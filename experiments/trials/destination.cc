#include "experiments/trials/destination.h"

#include <fmt/core.h>

#include <fstream>

#include "experiments/output.h"
#include "profiler/views/terminal.h"
#include "sim/files.h"
#include "sim/text.h"

namespace pemsim {

void CheckDestination(const std::string& name) {
  OutputOptions options;
  options.json = name;
  CheckOutputs(options);
}

void WriteTo(const std::string& name, const std::function<std::string()>& make) {
  std::error_code missing;
  if (name.empty()) return;
  if (name == "-") return fmt::print("{}", make());
  if (!name.starts_with("/dev/") && !std::filesystem::is_other(name, missing))
    return ReplaceFile(name, make());
  if (!(std::ofstream(name, std::ios::app) << make() << std::flush)) throw UserError("cannot write " + name);
}

std::string MarkupEscaped(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : Split(text, '\n')) lines.push_back(Printable(line));
  std::string escaped = Join(lines, "\n");
  for (const auto& [from, to] : {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
    escaped = ReplacedAll(escaped, from, to);
  return escaped;
}

}  // namespace pemsim
