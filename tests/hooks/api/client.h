// A client of MSPTI that keeps every record, and helpers for the calls that it observes.
#pragma once

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "mspti/mspti.h"
#include "pemsim/launch.h"
#include "support/files.h"
#include "tests/support/checks.h"

namespace pemsim {

// MSPTI is linked into the tests, and only looks for its name.
inline const int kPreloaded = setenv("LD_PRELOAD", "libmspti.so", 1);

class Client {
 public:
  explicit Client(const std::vector<msptiActivityKind>& kinds, msptiCallbackFunc callback = nullptr,
                  void* user_data = nullptr)
      : kinds_(kinds) {
    current = this;
    REQUIRE(msptiSubscribe(&handle, callback, user_data) == MSPTI_SUCCESS);
    REQUIRE(msptiActivityRegisterCallbacks(Request, Complete) == MSPTI_SUCCESS);
    for (const msptiActivityKind kind : kinds) REQUIRE(msptiActivityEnable(kind) == MSPTI_SUCCESS);
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() {
    for (const msptiActivityKind kind : kinds_) msptiActivityDisable(kind);
    msptiUnsubscribe(handle);
    msptiActivityFlushAll(0);
  }

  // Flushes first.
  template <class Record>
  std::vector<Record> Records(msptiActivityKind kind) {
    REQUIRE(msptiActivityFlushAll(0) == MSPTI_SUCCESS);
    std::vector<Record> records(bytes_[kind].size() / sizeof(Record));
    bytes_[kind].copy(reinterpret_cast<char*>(records.data()), bytes_[kind].size());
    return records;
  }

  msptiSubscriberHandle handle = nullptr;
  std::atomic<size_t> buffer_size = 4096;  // With 0, it gives none.
  std::atomic<int> buffers_out = 0;
  std::atomic<int> completed = 0;
  std::function<void()> in_callbacks = [] {};

 private:
  static void Request(uint8_t** buffer, size_t* size, size_t* /*most_records*/) {
    current->in_callbacks();
    *size = current->buffer_size;
    if (*size == 0) return;
    *buffer = new uint8_t[*size];
    ++current->buffers_out;
  }

  // A record ends where the next begins, so this knows no sizes.
  static void Complete(uint8_t* buffer, size_t /*size*/, size_t used) {
    current->in_callbacks();
    std::vector<msptiActivity*> starts;
    for (msptiActivity* record = nullptr; msptiActivityGetNextRecord(buffer, used, &record) == MSPTI_SUCCESS;)
      starts.push_back(record);
    starts.push_back(reinterpret_cast<msptiActivity*>(buffer + used));
    for (size_t i = 0; i + 1 < starts.size(); ++i)
      current->bytes_[starts[i]->kind].append(reinterpret_cast<char*>(starts[i]),
                                              reinterpret_cast<char*>(starts[i + 1]));
    delete[] buffer;
    --current->buffers_out;
    ++current->completed;
  }

  static inline Client* current = nullptr;
  std::vector<msptiActivityKind> kinds_;
  std::map<msptiActivityKind, std::string> bytes_;
};

// On the thread's device.
template <class T>
T* Upload(const std::vector<T>& values) {
  void* buffer = nullptr;
  const size_t size = values.size() * sizeof(T);
  REQUIRE(aclrtMalloc(&buffer, size, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS);
  REQUIRE(aclrtMemcpy(buffer, size, values.data(), size, ACL_MEMCPY_HOST_TO_DEVICE) == ACL_SUCCESS);
  return static_cast<T*>(buffer);
}

template <class T>
std::vector<T> Download(const T* buffer, size_t count) {
  std::vector<T> values(count);
  REQUIRE(aclrtMemcpy(values.data(), count * sizeof(T), buffer, count * sizeof(T),
                      ACL_MEMCPY_DEVICE_TO_HOST) == ACL_SUCCESS);
  return values;
}

inline aclrtStream NewStream() {
  aclrtStream stream = nullptr;
  REQUIRE(aclrtCreateStream(&stream) == ACL_SUCCESS);
  return stream;
}

// As `count<<<1, nullptr, stream>>>(counter)`.
inline void LaunchCount(int32_t* counter, aclrtStream stream) {
  static const std::string bundle = ReadFile("tests/hooks/count.bundle");
  pemsimConfigureLaunch(1, stream);
  pemsimLaunchKernel(bundle.data(), "count", static_cast<const void*>(&counter), sizeof counter);
}

inline std::string RecentError() {
  const char* message = aclGetRecentErrMsg();
  return message == nullptr ? "" : message;
}

}  // namespace pemsim
