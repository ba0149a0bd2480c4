// Coroutines that look on at a launch. They say when they want to look next, and never advance it.
#pragma once

#include <coroutine>
#include <exception>
#include <utility>

#include "sim/units.h"

namespace pemsim {

// A coroutine that answers yes or no. It starts when it is awaited.
class [[nodiscard]] Lookout {
 public:
  struct promise_type {
    bool answer = false;
    std::exception_ptr error;
    std::coroutine_handle<> caller = std::noop_coroutine();

    struct ResumeCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> done) const noexcept {
        return done.promise().caller;
      }
    };

    Lookout get_return_object() { return Lookout(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void return_value(bool value) { answer = value; }
    void unhandled_exception() { error = std::current_exception(); }
  };

  Lookout(Lookout&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Lookout() {
    if (handle_) handle_.destroy();
  }

  std::coroutine_handle<> handle() const { return handle_; }

  bool await_ready() const { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) const {
    handle_.promise().caller = caller;
    return handle_;
  }
  // Throws what the coroutine has thrown.
  bool await_resume() const {
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
    return handle_.promise().answer;
  }

 private:
  explicit Lookout(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

// `co_await alarm.At(time)` goes on once the launch has run up to `time`, and never if it ends first.
struct Alarm {
  struct Sleep : std::suspend_always {
    Alarm& alarm;
    void await_suspend(std::coroutine_handle<> coroutine) const { alarm.sleeper = coroutine; }
  };

  Cycles time;
  std::coroutine_handle<> sleeper;

  Sleep At(Cycles when) {
    time = when;
    return {{}, *this};
  }
  void Ring() {
    time = kNever;
    sleeper.resume();
  }
};

}  // namespace pemsim
