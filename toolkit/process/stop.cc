#include "toolkit/process/stop.h"

#include <semaphore.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>

#include "toolkit/process/descendants.h"

namespace pemsim {
namespace {

using std::chrono_literals::operator""ms;

std::atomic<int> stop_signal = 0;
std::atomic<bool> from_terminal = false;
std::atomic<bool> deferred = false;
sem_t signalled;

void OnStop(int number, siginfo_t* info, void* /*context*/) {
  from_terminal = info->si_code == SI_KERNEL && number != SIGHUP;
  stop_signal = number;
  sem_post(&signalled);
}

// Commands unwind by themselves once their children have died. This is for one that is busy computing.
void EnforceStops() {
  while (sem_wait(&signalled) != 0 || deferred || stop_signal == 0) {
  }
  for (const Countdown unwinding(1500ms); !unwinding.expired(); std::this_thread::sleep_for(20ms))
    TerminateDescendants();
  ExitIfStopped();
}

}  // namespace

void GuardAgainstStops() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sem_init(&signalled, 0, 0);
  struct sigaction action{};
  action.sa_sigaction = OnStop;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGHUP}) {
    struct sigaction before{};
    sigaction(number, &action, &before);
    const bool is_under_nohup = number == SIGHUP && before.sa_handler == SIG_IGN;
    if (is_under_nohup) sigaction(number, &before, nullptr);
  }
  std::thread(EnforceStops).detach();
}

int StopSignal() { return stop_signal; }

void ThrowIfStopped() {
  if (stop_signal != 0) throw Stopped();
}

void ExitIfStopped() {
  const int number = stop_signal;
  if (number == 0) return;
  TerminateDescendants();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

DeferredStop::DeferredStop() {
  ThrowIfStopped();
  deferred = true;
}

DeferredStop::~DeferredStop() {
  stop_signal = 0;
  deferred = false;
}

void DeferredStop::PassOn() {
  for (const LiveProcess& process : Descendants()) {
    if (!from_terminal || process.group != getpgrp()) kill(process.id, stop_signal);
  }
}

}  // namespace pemsim
