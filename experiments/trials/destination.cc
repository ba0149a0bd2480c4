#include "experiments/trials/destination.h"

#include "experiments/output.h"
#include "profiler/views/terminal.h"
#include "sim/text.h"

namespace pemsim {

void CheckDestination(const std::string& name) {
  if (!name.empty()) CheckWritable(name);
}

void WriteTo(const std::string& name, const std::function<std::string()>& make) {
  if (!name.empty()) WriteOutput(name, make());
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
