// Notices when the program touches pinned memory that a queued copy is yet to fill.
#pragma once

#include <csignal>
#include <optional>
#include <span>

#include "runtime/streams/host_stack.h"

namespace pemsim {

// While it lives, the pages are protected. The first touch lifts that, is noted, and goes ahead. Any other
// fault goes to the handler that the program had.
class HostGuard {
 public:
  // It guards the whole pages within `bytes`, and takes them from other guards.
  explicit HostGuard(std::span<std::byte> bytes);
  HostGuard(const HostGuard&) = delete;
  HostGuard& operator=(const HostGuard&) = delete;
  ~HostGuard();

  std::optional<HostStack> touched_at() const;

  // For the runtime's own accesses: lifts every guard that meets these bytes.
  static void Lift(std::span<const std::byte> bytes);
  static size_t PageSize();

 private:
  static void OnFault(int number, siginfo_t* info, void* context);
  void Unprotect();

  std::span<std::byte> pages_;  // Empty once it has been lifted.
  std::optional<HostStack> touched_at_;
};

}  // namespace pemsim
