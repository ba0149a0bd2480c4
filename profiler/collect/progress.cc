#include "profiler/collect/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "isa/binary/image.h"
#include "support/text.h"

namespace pemsim {
namespace {

using std::chrono_literals::operator""ms;

volatile std::sig_atomic_t pending_signal = 0;

// A line that wraps could not be taken back.
size_t Columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void ProgressLine::OnLaunchStart(const LaunchEvent& event) {
  if (launches_++ == 0) {
    began_ = Clock::now();
    due_ = began_ + 1000ms;
  }
  symbol_ = event.symbol;
  blocks_ = event.blocks;
  cores_in_block_ = std::ranges::count(event.cores, event.cores.front().group, &CorePlace::group);
  ended_ = 0;
  OnProgress(Cycles());
}

void ProgressLine::OnProgress(Cycles now) {
  const Clock::time_point time = Clock::now();
  if (time < due_) return;
  due_ = time + 200ms;
  std::string name = DisplayName(symbol_).substr(0, 32);
  std::ranges::replace_if(name, [](char c) { return c < ' ' || c > '~'; }, '?');
  const std::string line = fmt::format(
      "pemsim: {} s, launch {} ({}): {} cycles, {} of {} done. Ctrl-C keeps a partial report",
      std::chrono::duration_cast<std::chrono::seconds>(time - began_).count(), Grouped(launches_ - 1), name,
      Grouped(now.count()), Grouped(std::min(ended_ / cores_in_block_, blocks_)), Counted(blocks_, "block"));
  std::fprintf(stderr, "\r%s\x1b[K", line.substr(0, Columns() - 1).c_str());
  shown_ = true;
}

void ProgressLine::Clear() {
  if (std::exchange(shown_, false)) std::fputs("\r\x1b[K", stderr);
}

Interruption::Interruption() {
  struct sigaction action{};
  action.sa_handler = [](int number) { pending_signal = number; };
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], &action, &before_[i]);
    if (before_[i].sa_handler == SIG_IGN) sigaction(kSignals[i], &before_[i], nullptr);
  }
}

Interruption::~Interruption() {
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &before_[i], nullptr);
  if (const int number = pending_signal; number != 0) {
    pending_signal = 0;
    kill(getpid(), number);
  }
}

void InterruptionCheck::OnProgress(Cycles /*now*/) {
  if (pending_signal != 0) throw LaunchInterrupted();
}

void Interruption::EndProcessIfSignalled() {
  if (pending_signal == 0) return;
  std::fflush(nullptr);
  std::signal(pending_signal, SIG_DFL);
  std::raise(pending_signal);
  _exit(static_cast<int>(ExitStatus::kProgramFailed));
}

}  // namespace pemsim
