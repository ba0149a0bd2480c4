// Finds every file that some work uses or looks for in vain, by watching its system calls.
#pragma once

#include <functional>

#include "toolkit/cache/file_use.h"

namespace pemsim {

struct Observation {
  FileUses files;
  // False if the work reached something that is no file, or if the system does not let it be watched.
  bool is_complete = false;
  // The watching itself may have made the work fail: a signal interrupted a call that waited for its answer,
  // or a program such as sudo did not get its privileges.
  bool is_disturbed = false;
};

// Runs `work` on another thread, and watches that thread and all threads and processes that it starts. None
// of those outlive the call. What `work` throws is passed on. Watches may nest, also across processes.
Observation WatchFiles(const std::function<void()>& work);

// Whether this thread runs within a watch.
bool IsWatched();

}  // namespace pemsim
