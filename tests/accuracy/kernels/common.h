// What the accuracy programs share: shorthand for kernels, and a command line of name=number words.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include "examples/example.h"
#include "tests/kernels/helpers.h"

template <HardEvent kEvent>
__aicore__ PEMSIM_INLINE void Pass(int32_t id = 0) {
  SetFlag<kEvent>(id);
  WaitFlag<kEvent>(id);
}

// Raises, or lowers, the flags of `count` buffers.
template <HardEvent kEvent>
__aicore__ PEMSIM_INLINE void SetFlags(int32_t count) {
  for (int32_t id = 0; id < count; ++id) SetFlag<kEvent>(id);
}
template <HardEvent kEvent>
__aicore__ PEMSIM_INLINE void WaitFlags(int32_t count) {
  for (int32_t id = 0; id < count; ++id) WaitFlag<kEvent>(id);
}

__aicore__ PEMSIM_INLINE constexpr uint32_t Smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }
__aicore__ PEMSIM_INLINE constexpr uint32_t Parts(uint32_t whole, uint32_t part) {
  return (whole + part - 1) / part;
}

// The items that `part` gets when the first parts take one more than the others.
struct Share {
  __aicore__ PEMSIM_INLINE Share(uint32_t items, uint32_t parts, uint32_t part)
      : first(items / parts * part + Smaller(part, items % parts)),
        count(items / parts + (part < items % parts ? 1 : 0)) {}

  uint32_t first;
  uint32_t count;
};

// The first word names the kernel.
class Arguments {
 public:
  Arguments(int count, char** words) : kernel_(count > 1 ? words[1] : "") {
    for (int i = 2; i < count; ++i) {
      const std::string word = words[i];
      const size_t equals = word.find('=');
      values_[word.substr(0, equals)] = equals == std::string::npos ? 1 : std::stoul(word.substr(equals + 1));
    }
  }
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments() {
    if (!matched_) Refuse("kernel", kernel_);
    for (const auto& [name, value] : values_) {
      if (asked_.count(name) == 0) Refuse("argument", name);
    }
  }

  bool Names(const char* kernel) {
    matched_ = matched_ || kernel_ == kernel;
    return kernel_ == kernel;
  }

  uint32_t operator()(const char* name, uint32_t otherwise = 0) {
    return asked_[name] = values_.count(name) != 0 ? values_[name] : otherwise;
  }

  // With `warm`, a launch is made twice. The shorter one counts.
  template <class Launch>
  void Repeat(Launch launch) {
    for (uint32_t i = 0; i <= (*this)("warm"); ++i) launch();
  }

 private:
  static void Refuse(const char* what, const std::string& name) {
    std::fprintf(stderr, "unknown %s %s\n", what, name.c_str());
    std::abort();
  }

  std::string kernel_;
  bool matched_ = false;
  std::map<std::string, uint32_t> values_, asked_;
};
