#include "toolkit/driver/preamble.h"

namespace pemsim {
namespace {

// Some pragmas lose their effect, and a debugger is not told of a using-declaration.
bool MayNotOutlastPrecompiling(std::string_view lines) {
  return lines.find("\n#pragma") != std::string_view::npos || lines.find("using ") != std::string_view::npos;
}

}  // namespace

Preamble FindPreamble(std::string_view head, const Tokens& tokens) {
  Preamble preamble;
  std::string text;
  size_t text_length = 0;
  int depth = 0;
  int preamble_depth = 0;
  const LineMarker* previous = nullptr;
  for (const LineMarker& marker : tokens.markers) {
    if (marker.line.end() > head.end()) break;
    if (previous != nullptr) {
      const std::string_view lines(previous->line.end(), marker.line.begin());
      if (!previous->is_system && MayNotOutlastPrecompiling(lines)) break;
      if (const size_t last = lines.find_last_not_of(" \n"); last != std::string_view::npos) {
        text.append(previous->place).append(previous->is_system ? " 3" : "");
        text.append(lines.substr(0, last + 1)).append("\n");
      }
      if (marker.nesting < 0 && previous->is_system && !marker.is_system) {
        preamble.length = marker.line.begin() - head.begin();
        text_length = text.size();
        preamble_depth = depth;
      }
    }
    depth += marker.nesting;
    previous = &marker;
  }
  if (text_length == 0) return {};
  text.resize(text_length);
  preamble.text = std::move(text);
  // The first marker names the source, and the rest leaves each file that is still open.
  const std::string first(tokens.markers.front().place);
  preamble.opening = first + "\n";
  for (int level = 0; level < preamble_depth; ++level) preamble.opening += first + " 1\n";
  return preamble;
}

}  // namespace pemsim
