// How a command ends on Ctrl-C or SIGTERM: with all its children, and with no temporary file left behind.
#pragma once

namespace pemsim {

// Unwinds a command that was told to stop. It is no std::exception, so that nothing takes it for a failure.
struct Stopped {};

// From here on, a signal to stop ends every descendant at once, and makes ThrowIfStopped() throw. The process
// dies of the signal when it has unwound and called ExitIfStopped(), or else a moment later.
void GuardAgainstStops();

// The signal that asked this process to stop, or 0.
int StopSignal();
void ThrowIfStopped();
void ExitIfStopped();

// While one lives, a stop is its owner's to carry out, and the process goes on afterwards.
class DeferredStop {
 public:
  DeferredStop();
  DeferredStop(const DeferredStop&) = delete;
  DeferredStop& operator=(const DeferredStop&) = delete;
  ~DeferredStop();

  // Sends the signal to each descendant that the terminal has not sent it to.
  static void PassOn();
};

}  // namespace pemsim
