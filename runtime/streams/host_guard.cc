#include "runtime/streams/host_guard.h"

#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <memory>
#include <mutex>

namespace pemsim {
namespace {

// Nobody touches the program's memory while holding it, so the handler can take it too.
std::mutex guards_mutex;
struct sigaction program_action;

// By the end of their pages, which do not overlap.
std::map<const std::byte*, HostGuard*>& Guards() {
  static auto& guards = *new std::map<const std::byte*, HostGuard*>;
  return guards;
}

}  // namespace

size_t HostGuard::PageSize() { return sysconf(_SC_PAGESIZE); }

HostGuard::HostGuard(std::span<std::byte> bytes) {
  void* first = bytes.data();
  size_t size = bytes.size();
  if (std::align(PageSize(), PageSize(), first, size) == nullptr) return;
  const std::span pages(static_cast<std::byte*>(first), size / PageSize() * PageSize());
  Lift(pages);
  const std::lock_guard lock(guards_mutex);
  struct sigaction action{};
  action.sa_sigaction = OnFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  struct sigaction before{};
  sigaction(SIGSEGV, &action, &before);
  if (before.sa_sigaction != OnFault) program_action = before;
  if (mprotect(pages.data(), pages.size(), PROT_NONE) != 0) return;
  pages_ = pages;
  Guards().emplace(pages.data() + pages.size(), this);
}

HostGuard::~HostGuard() {
  const std::lock_guard lock(guards_mutex);
  Unprotect();
}

void HostGuard::Unprotect() {
  if (pages_.empty()) return;
  mprotect(pages_.data(), pages_.size(), PROT_READ | PROT_WRITE);
  Guards().erase(pages_.data() + pages_.size());
  pages_ = {};
}

std::optional<HostStack> HostGuard::touched_at() const {
  const std::lock_guard lock(guards_mutex);
  return touched_at_;
}

void HostGuard::Lift(std::span<const std::byte> bytes) {
  const std::lock_guard lock(guards_mutex);
  auto guard = Guards().upper_bound(bytes.data());
  while (guard != Guards().end() && guard->second->pages_.data() < bytes.data() + bytes.size())
    (guard++)->second->Unprotect();
}

// The instruction is tried again when this returns.
void HostGuard::OnFault(int number, siginfo_t* info, void* /*context*/) {
  const auto* address = static_cast<const std::byte*>(info->si_addr);
  const std::lock_guard lock(guards_mutex);
  const auto found = Guards().upper_bound(address);
  if (found != Guards().end() && found->second->pages_.data() <= address) {
    found->second->touched_at_ = HostStack::OfSignal();
    found->second->Unprotect();
    return;
  }
  sigaction(number, &program_action, nullptr);
  if (info->si_code <= 0) raise(number);  // It was sent, and would not come again.
}

}  // namespace pemsim
