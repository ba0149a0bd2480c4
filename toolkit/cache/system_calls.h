// The system calls through which a process reaches files, and a seccomp filter that reports them.
#pragma once

#include <linux/seccomp.h>

#include <optional>
#include <string>
#include <vector>

#include "support/descriptor.h"
#include "toolkit/cache/file_use.h"

namespace pemsim {

// Makes each such call of this thread, and of all threads and processes that it starts, wait for an answer on
// the descriptor; see seccomp_unotify(2). That is not open if the system does not allow this.
Descriptor InterceptFileCalls();

struct PathArgument {
  std::string path;  // Absolute. A relative one is spelt from the caller's folder in /proc.
  Use use = Use::kLookup;
  bool is_executed = false;
};

// The paths in an intercepted call. Empty if it reaches something that no path names, such as the network.
std::optional<std::vector<PathArgument>> PathsIn(const seccomp_notif& call);

}  // namespace pemsim
