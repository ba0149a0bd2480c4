#include "runtime/mspti/activity_buffers.h"

#include <cinttypes>
#include <cstdio>
#include <utility>

namespace pemsim::mspti {
namespace {

// About 300 MB. Only a client that keeps giving no buffer gets there.
constexpr size_t kMostWaiting = size_t{1} << 22;

}  // namespace

size_t RecordSize(msptiActivityKind kind) {
  constexpr std::array<size_t, MSPTI_ACTIVITY_KIND_COUNT> kSizes = {0,
                                                                    sizeof(msptiActivityMarker),
                                                                    sizeof(msptiActivityKernel),
                                                                    sizeof(msptiActivityApi),
                                                                    sizeof(msptiActivityHccl),
                                                                    sizeof(msptiActivityMemory),
                                                                    sizeof(msptiActivityMemset),
                                                                    sizeof(msptiActivityMemcpy),
                                                                    sizeof(msptiActivityExternalCorrelation),
                                                                    sizeof(msptiActivityCommunication),
                                                                    sizeof(msptiActivityApi),
                                                                    sizeof(msptiActivityApi),
                                                                    sizeof(msptiActivityApi)};
  return static_cast<size_t>(kind) < kSizes.size() ? kSizes[kind] : 0;
}

void ActivityBuffers::Register(msptiBuffersCallbackRequestFunc request,
                               msptiBuffersCallbackCompleteFunc complete) {
  const Lock lock(mutex_);
  request_ = request;
  complete_ = complete;
}

void ActivityBuffers::SetPeriod(std::chrono::milliseconds period) {
  const Lock lock(mutex_);
  period_ = period;
  if (period.count() > 0 || state_->has_thread) WakeThread();
}

void ActivityBuffers::Add(const Waiting& record) {
  const Lock lock(mutex_);
  if (state_->waiting.size() < kMostWaiting) {
    state_->waiting.push_back(record);
  } else {
    ++state_->dropped;
  }
  has_waiting_.store(true, std::memory_order_relaxed);
}

void ActivityBuffers::Retire() {
  if (state_->current) state_->retired.push_back(*std::exchange(state_->current, std::nullopt));
}

bool ActivityBuffers::Request(Lock& lock, size_t needed) {
  const auto request = request_;
  if (request == nullptr) return false;
  Buffer buffer;
  size_t most_records = 0;
  lock.unlock();
  request(&buffer.bytes, &buffer.size, &most_records);
  lock.lock();
  if (buffer.bytes == nullptr) return false;
  state_->current = buffer;
  if (buffer.size < needed) Retire();
  return buffer.size >= needed;
}

bool ActivityBuffers::FillLocked(Lock& lock) {
  State& state = *state_;
  state.filler = std::this_thread::get_id();
  // What the client's callback adds waits for the next turn, or this one might never end.
  size_t left = state.waiting.size();
  for (; left > 0; --left) {
    msptiActivityKind kind{};
    std::memcpy(&kind, state.waiting.front().data(), sizeof kind);
    const size_t size = RecordSize(kind);
    if (const auto& buffer = state.current;
        buffer && (buffer->used >= buffer->size / 5 * 4 || buffer->used + size > buffer->size))
      Retire();
    if (!state.current && !Request(lock, size)) break;
    std::memcpy(state.current->bytes + state.current->used, state.waiting.front().data(), size);
    state.current->used += size;
    ++state.current->records;
    state.waiting.pop_front();
  }
  has_waiting_.store(!state.waiting.empty(), std::memory_order_relaxed);
  state.filler = {};
  state.turn_ended.notify_all();
  return left == 0;
}

void ActivityBuffers::Fill() {
  if (!has_waiting_.load(std::memory_order_relaxed)) return;
  Lock lock(mutex_);
  if (state_->filler != std::thread::id()) return;
  FillLocked(lock);
  if (!state_->retired.empty()) WakeThread();
}

void ActivityBuffers::Deliver(Lock& lock) {
  State& state = *state_;
  // A callback that flushes leaves the rest to the loop that called it.
  if (state.deliverer == std::this_thread::get_id()) return;
  state.turn_ended.wait(lock, [&] { return state.deliverer == std::thread::id(); });
  state.deliverer = std::this_thread::get_id();
  while (!state.retired.empty()) {
    const Buffer buffer = state.retired.front();
    state.retired.pop_front();
    const auto complete = complete_;
    lock.unlock();
    complete(buffer.bytes, buffer.size, buffer.used);
    lock.lock();
  }
  state.deliverer = {};
  state.turn_ended.notify_all();
}

bool ActivityBuffers::Flush() {
  Lock lock(mutex_);
  State& state = *state_;
  if (state.filler == std::this_thread::get_id()) return true;
  bool is_placed = false;
  // A client with a few buffers has one to give again once they have been delivered.
  for (bool may_have_more = true; !is_placed && may_have_more;) {
    state.turn_ended.wait(lock, [&] { return state.filler == std::thread::id(); });
    is_placed = FillLocked(lock);
    Retire();
    may_have_more =
        state.deliverer != std::this_thread::get_id() &&
        (state.deliverer != std::thread::id() || (!state.retired.empty() && state.retired.front().used > 0));
    Deliver(lock);
  }
  if (!is_placed)
    std::fprintf(stderr, "pemsim: warning: %zu MSPTI records wait, since no buffer was given for them\n",
                 state.waiting.size());
  const int64_t dropped = std::exchange(state.dropped, 0);
  if (dropped > 0)
    std::fprintf(stderr,
                 "pemsim: warning: %" PRId64
                 " MSPTI records were dropped, since no buffer was given for them\n",
                 dropped);
  return is_placed && dropped == 0;
}

void ActivityBuffers::WarnOfUndelivered() {
  const Lock lock(mutex_);
  int64_t lost = std::ssize(state_->waiting) + state_->dropped + state_->current.value_or(Buffer()).records;
  for (const Buffer& buffer : state_->retired) lost += buffer.records;
  if (lost > 0)
    std::fprintf(stderr,
                 "pemsim: warning: %" PRId64
                 " MSPTI records were never delivered; call msptiActivityFlushAll before the end\n",
                 lost);
}

void ActivityBuffers::AfterFork(bool is_child) {
  if (is_child) state_ = new State;
  mutex_.unlock();
}

void ActivityBuffers::WakeThread() {
  if (!std::exchange(state_->has_thread, true))
    std::thread(&ActivityBuffers::DeliverInBackground, this).detach();
  state_->thread_wanted.notify_one();
}

void ActivityBuffers::DeliverInBackground() {
  Lock lock(mutex_);
  State& state = *state_;
  for (auto last_period = std::chrono::steady_clock::now();;) {
    if (period_.count() > 0 && std::chrono::steady_clock::now() >= last_period + period_) {
      last_period = std::chrono::steady_clock::now();
      Retire();
    }
    Deliver(lock);
    if (period_.count() > 0) {
      state.thread_wanted.wait_until(lock, last_period + period_);
    } else {
      state.thread_wanted.wait(lock);
    }
  }
}

}  // namespace pemsim::mspti
