// Lets a launch pass void* for any pointer, as the vendor's generated launchers do. Compiles as C++11.
#pragma once

namespace pemsim {

struct AnyPointer {
  const volatile void* address;

  template <class T>
  operator T*() const {  // NOLINT(google-explicit-constructor)
    return static_cast<T*>(const_cast<void*>(address));
  }
};

template <class T>
const T& Loosened(const T& argument) {
  return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used within the same
                    // expression.
}
inline AnyPointer Loosened(void* argument) { return {argument}; }
inline AnyPointer Loosened(const void* argument) { return {argument}; }

// Calls a kernel with its arguments as they are, or failing that with each void* loosened.
template <class Call>
class ConvertingLaunch {
 public:
  explicit ConvertingLaunch(Call call) : call_(call) {}

  template <class... Arguments>
  void operator()(const Arguments&... arguments) {
    Try(call_, 0, arguments...);
  }

 private:
  template <class Function, class... Arguments>
  static auto Try(Function& call, int /*preferred*/, const Arguments&... arguments)
      -> decltype(call(arguments...)) {
    call(arguments...);
  }

  template <class Function, class... Arguments>
  static void Try(Function& call, long /*otherwise*/, const Arguments&... arguments) {
    call(Loosened(arguments)...);
  }

  Call call_;
};

template <class Call>
ConvertingLaunch<Call> Converting(Call call) {
  return ConvertingLaunch<Call>(call);
}

}  // namespace pemsim
