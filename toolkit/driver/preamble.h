// The start of a preprocessed source that an edit seldom changes: its libraries' headers. It is most of what
// the compiler reads, and can be compiled once.
#pragma once

#include <string>
#include <string_view>

#include "toolkit/driver/tokens.h"

namespace pemsim {

struct Preamble {
  // It leaves out who included what, so that sources of any name share it. That would spoil a diagnostic.
  std::string text;
  size_t length = 0;    // Of the part of the source that it stands for.
  std::string opening;  // The line markers that the rest then needs before it.
};

// It ends where the last system header does that lies wholly in `head`, the start of what `tokens` are of.
Preamble FindPreamble(std::string_view head, const Tokens& tokens);

}  // namespace pemsim
