// What every call of the runtime deals in: failures, handles and parameters.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "acl/acl_base.h"
#include "isa/abi.h"
#include "runtime/observer.h"

namespace pemsim {

// A failed call. Its code is returned, and its message is printed and kept for aclGetRecentErrMsg.
class AclFailure : public std::runtime_error {
 public:
  AclFailure(aclError code, const std::string& message) : std::runtime_error(message), code_(code) {}
  aclError code() const { return code_; }

 private:
  aclError code_;
};

// Handles of one kind. They are numbers that are never reused, so a stale one is always noticed.
template <class Object>
class Handles {
 public:
  Handles(std::string_view kind, aclError error) : kind_(kind), error_(error) {}

  void* Create() {
    void* handle = reinterpret_cast<void*>(next_ += 16);  // NOLINT(performance-no-int-to-ptr)
    objects_[handle] = std::make_shared<Object>();
    return handle;
  }
  bool Has(void* handle) const { return objects_.contains(handle); }
  // Queued work shares the object, so that it may outlive its handle.
  const std::shared_ptr<Object>& Get(void* handle) const {
    const auto found = objects_.find(handle);
    if (found == objects_.end())
      throw AclFailure(error_, "the " + kind_ + " was never created, or has been destroyed");
    return found->second;
  }
  void Destroy(void* handle) {
    Get(handle);
    objects_.erase(handle);
  }
  template <class Predicate>
  void DestroyIf(Predicate predicate) {
    std::erase_if(objects_, [&](const auto& entry) { return predicate(*entry.second); });
  }

 private:
  std::string kind_;
  aclError error_;
  uintptr_t next_ = 0x1000;
  std::map<void*, std::shared_ptr<Object>> objects_;
};

// A call's parameters as a struct would hold them, for callbacks.
class Parameters {
 public:
  template <class... Values>
  explicit Parameters(const Values&... values) {
    static_assert(sizeof...(Values) <= kMost && ((sizeof(Values[1]) <= sizeof(uint64_t)) && ...));
    size_t end = 0;
    const auto append = [&]<class Value>(const Value& value) {
      const size_t at = AlignedOffset(end, alignof(Value));
      new (&bytes_[at]) Value(value);
      end = at + sizeof(Value[1]);
    };
    (append(values), ...);
  }

  // It must be used within the same full expression.
  HostCall Of(const char* function) const { return {function, bytes_.data()}; }

 private:
  static constexpr size_t kMost = 10;

  alignas(uint64_t) std::array<std::byte, kMost * sizeof(uint64_t)> bytes_{};
};

// For a call's output parameter.
template <class T>
T& Out(T* pointer, const char* name) {
  if (pointer == nullptr) throw AclFailure(ACL_ERROR_INVALID_PARAM, std::string(name) + " is null");
  return *pointer;
}

}  // namespace pemsim
