// Carries records into the client's buffers, and those back to the client. No lock is held while its code
// runs.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "mspti/mspti_activity.h"

namespace pemsim::mspti {

// 0 for a kind that is unknown.
size_t RecordSize(msptiActivityKind kind);

// It must never be destroyed, since its thread runs until the process ends.
class ActivityBuffers {
 public:
  void Register(msptiBuffersCallbackRequestFunc request, msptiBuffersCallbackCompleteFunc complete);
  void SetPeriod(std::chrono::milliseconds period);

  // Keeps the record until a buffer is at hand. It runs none of the client's code.
  template <class Record>
  void Add(const Record& record) {
    Waiting bytes{};
    std::memcpy(bytes.data(), &record, sizeof record);
    Add(bytes);
  }

  // Moves what has been added into buffers, unless another thread is doing so.
  void Fill();
  // Delivers all that has been added. False, with a warning, if some of it has no buffer or was dropped.
  bool Flush();
  // For the end of the process.
  void WarnOfUndelivered();

  // Round a fork. The child starts with no records, and leaves its parent's buffers alone.
  void BeforeFork() { mutex_.lock(); }
  void AfterFork(bool is_child);

 private:
  using Lock = std::unique_lock<std::mutex>;
  using Waiting = std::array<uint8_t, sizeof(msptiActivityCommunication)>;

  struct Buffer {
    uint8_t* bytes = nullptr;
    size_t size = 0;
    size_t used = 0;
    int64_t records = 0;
  };

  struct State {
    std::deque<Waiting> waiting;
    std::optional<Buffer> current;
    std::deque<Buffer> retired;
    int64_t dropped = 0;
    // The threads that are in the client's two callbacks, or between calls of them.
    std::thread::id filler;
    std::thread::id deliverer;
    bool has_thread = false;
    std::condition_variable turn_ended;
    std::condition_variable thread_wanted;
  };

  void Add(const Waiting& record);
  // False if the client gives no buffer that holds the next record.
  bool FillLocked(Lock& lock);
  bool Request(Lock& lock, size_t needed);
  void Retire();
  void Deliver(Lock& lock);
  void WakeThread();
  void DeliverInBackground();

  std::mutex mutex_;
  msptiBuffersCallbackRequestFunc request_ = nullptr;
  msptiBuffersCallbackCompleteFunc complete_ = nullptr;
  std::chrono::milliseconds period_{0};
  State* state_ = new State;
  std::atomic<bool> has_waiting_ = false;
};

}  // namespace pemsim::mspti
