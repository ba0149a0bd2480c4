#include "cores/values/value_batch.h"

#include <utility>

#include "cores/core_state.h"
#include "support/parallel.h"

namespace pemsim {
namespace {

constexpr size_t kMostEntries = 8192;
constexpr size_t kMostClaims = 1024;
// A smaller entry costs less to do than to keep.
constexpr Bytes kLeastKept(2048);
// A smaller batch takes less time than starting a thread.
constexpr Bytes kLeastShared(1 << 20);

}  // namespace

ValueBatch::ValueBatch(Helpers& helpers) : helpers_(helpers) {}
ValueBatch::~ValueBatch() = default;

void ValueBatch::Add(CoreState& core, const QueueEntry& entry) {
  const int32_t number = core.memory.number;
  Bytes size;
  // Where data decides the addresses, the entry may fault, and must do so now.
  bool is_urgent = false;
  for (const Access& access : entry.footprint()) {
    size += access.Total();
    is_urgent |= access.approximate && access.space == Space::kUb;
  }
  const Access* global = entry.allocation != nullptr ? entry.footprint().In(Space::kGm) : nullptr;
  if (open_.entries >= kMostEntries || open_.claims.size() >= kMostClaims ||
      (global != nullptr && open_.claims.Conflict(*entry.allocation, number, *global)))
    Close();
  if (number >= std::ssize(open_.queues)) open_.queues.resize(number + 1);
  Queue& queue = open_.queues[number];
  if (is_urgent || (size < kLeastKept && queue.pending.empty() && closed_.entries == 0)) {
    if (global != nullptr) FinishClosed();
    FlushCore(number);
    Compute(core, entry.instruction(), entry.allocation, entry.site, core.block);
    return;
  }
  queue.core = &core;
  const bool is_kept = entry.prepared->id != PreparedId::kNone;
  queue.pending.push_back(
      {is_kept ? &entry.instruction() : nullptr, entry.allocation, entry.site, core.block});
  if (!is_kept) queue.copies.push_back(entry.instruction());
  ++open_.entries;
  open_.touched += size;
  if (global != nullptr) open_.claims.Add(*entry.allocation, number, *global);
}

void ValueBatch::Compute(CoreState& core, const Instruction& instruction, const Allocation* allocation,
                         Site site, int64_t block) {
  if (core.launch.request.finds_non_finite)
    return core.non_finite.Compute(core, instruction, allocation, site, block);
  ComputeValues(core, instruction, allocation, site);
}

void ValueBatch::Compute(Queue& queue) {
  // It is empty afterwards, even if an entry throws.
  Queue taken = std::exchange(queue, {});
  auto copy = taken.copies.begin();
  for (const Pending& entry : taken.pending)
    Compute(*taken.core, entry.kept != nullptr ? *entry.kept : *copy++, entry.allocation, entry.site,
            entry.block);
  taken.pending.clear();
  taken.copies.clear();
  queue = std::move(taken);
}

void ValueBatch::ComputeOpen(int32_t core) {
  FinishClosed();
  Compute(open_.queues[core]);
}

void ValueBatch::AwaitClosed(int32_t core) { background_->Await(core); }

void ValueBatch::Close() {
  FinishClosed();
  std::swap(open_, closed_);
  open_ = {std::move(open_.queues)};
  if (helpers_.count() > 0 && closed_.touched >= kLeastShared) {
    background_ = std::make_unique<BackgroundWork>(closed_.queues.size(), helpers_,
                                                   [this](size_t core) { Compute(closed_.queues[core]); });
    return;
  }
  for (Queue& queue : closed_.queues) {
    if (!queue.pending.empty()) Compute(queue);
  }
}

void ValueBatch::FinishClosed() {
  if (const std::unique_ptr<BackgroundWork> work = std::move(background_)) work->Finish();
}

void ValueBatch::FlushFor(const Allocation& allocation, const Access& access) {
  if (open_.claims.Conflict(allocation, Claims::kNoCore, access)) return FlushAll();
  if (background_ && closed_.claims.Conflict(allocation, Claims::kNoCore, access)) FinishClosed();
}

void ValueBatch::FlushAll() {
  if (open_.entries > 0) Close();
  closed_.entries = 0;
  FinishClosed();
}

}  // namespace pemsim
