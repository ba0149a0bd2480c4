// The two pieces of Ascend C that clang cannot parse, turned into C++ with every token kept on its line.
//
// `k<<<a, b, c>>>(x)` becomes `(Configure(a, b, c), k(x))`, so the compiler itself picks among templates and
// overloads. The old spelling `[aicore]` becomes the mark of __aicore__.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "toolkit/driver/preamble.h"

namespace pemsim {

struct LaunchStyle {
  bool returns_status = false;  // Whether `return k<<<...>>>()` gives one, as it does beside launchers.
  // Whether void* converts to any pointer. A braced list or a 0 for a pointer can then be no argument.
  bool converts_pointers = false;
};

struct Rewritten {
  std::string original;
  std::string text;
  Preamble preamble;            // Of that. It holds no kernel.
  std::set<std::string> files;  // Every file that the source includes, and itself.
  bool has_launches = false;
  bool names_kernels = false;    // It declares or defines one.
  bool has_device_code = false;  // Kernels count too.

  bool is_plain() const { return !has_launches && !has_device_code; }
};

// What is malformed is left as it is, for the compiler to report.
Rewritten RewriteLaunches(std::string preprocessed, const LaunchStyle& style = {});

}  // namespace pemsim
