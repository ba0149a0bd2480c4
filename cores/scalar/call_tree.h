// Gives each function its own counters for every chain of calls that reaches it, so that the time of a
// function that was not inlined still lands on its caller's line.
#pragma once

#include <map>
#include <utility>

#include "cores/scalar/program.h"
#include "sim/launch_result.h"

namespace pemsim {

struct Routine {
  const DecodedFunction* code;
  const Routine* parent;
  Site caller;
  Site first_site;  // That of its first op; the others follow.
};

class CallTree {
 public:
  // Sites are added to `result`, so pointers to its counters last only until the next Enter().
  explicit CallTree(LaunchResult& result) : result_(result) {}

  // A recursive call goes back to the routine it is already in.
  const Routine& Enter(const DecodedFunction& code, const Routine* parent, Site caller);

 private:
  LaunchResult& result_;
  std::map<std::pair<const DecodedFunction*, Site>, Routine> routines_;
};

}  // namespace pemsim
