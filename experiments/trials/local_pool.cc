#include "experiments/trials/local_pool.h"

#include <algorithm>
#include <atomic>
#include <csignal>

#include "sim/archive.h"
#include "sim/parallel.h"
#include "sim/text.h"

namespace pemsim {
namespace {

std::atomic<bool> stop_requested = false;

void OnStops(sighandler_t handler) {
  for (const int stop : {SIGINT, SIGTERM}) std::signal(stop, handler);
}

}  // namespace

StopGuard::StopGuard() {
  OnStops([](int) {
    stop_requested = true;
    OnStops(SIG_DFL);
  });
}

StopGuard::~StopGuard() { OnStops(SIG_DFL); }

bool StopGuard::Requested() { return stop_requested; }

void ParallelFor(size_t count, int64_t threads, const std::function<void(size_t)>& work) {
  InParallel(count, threads, [&](size_t i) {
    if (!StopGuard::Requested()) work(i);
  });
}

std::string FamilyOf(Trial trial) {
  trial.config = trial.waived_file = "";
  trial.waived_line = 0;
  trial.detailed = false;
  std::string bytes;
  Pack(trial, bytes);
  return Fingerprint(bytes);
}

void LocalPool::Run(const std::vector<Trial>& trials, const OnDone& on_done,
                    const std::vector<std::string>& keep) {
  for (const Trial& trial : trials) ++families_[FamilyOf(trial)].waiting;
  ParallelFor(trials.size(), options_.threads,
              [&](size_t i) { on_done(i, Make(trials[i], keep.empty() ? "" : keep[i])); });
}

Measurement LocalPool::Make(const Trial& trial, const std::string& keep) {
  constexpr size_t kMostRecordings = 32;
  Family& family = families_.at(FamilyOf(trial));
  std::unique_lock lock(mutex_);
  const std::vector<std::shared_ptr<const Recording>> recordings = family.recordings;
  const bool has_heirs = --family.waiting > 0 || options_.keeps_recordings;
  if (!has_heirs) family.recordings.clear();
  lock.unlock();

  std::string obstacle;
  for (const std::shared_ptr<const Recording>& recording : recordings) {
    if (std::optional<Measurement> retimed = recording->Retime(trial)) return std::move(*retimed);
    obstacle = recording->obstacle();
  }
  if (trial.waived_line != 0)
    return {Verdict::kFailed, obstacle.empty() ? "the kernel cannot run without it" : obstacle};
  const bool records = options_.retimes && keep.empty() && has_heirs && obstacle.empty() &&
                       recordings.size() < kMostRecordings;
  FullRun run = RunInFull(installation_, trial, records, keep);
  lock.lock();
  if (run.recording && (family.waiting > 0 || options_.keeps_recordings))
    family.recordings.push_back(run.recording);
  return std::move(run.measurement);
}

}  // namespace pemsim
