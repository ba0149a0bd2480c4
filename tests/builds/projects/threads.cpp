// Loads kernels as ctypes does, knowing only names, and launches them from several threads and streams.
#include <dlfcn.h>

#include <cstdio>
#include <thread>
#include <vector>

template <class Function>
Function* Find(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

int main() {
  void* library = dlopen("./libkernels.so", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return std::puts(dlerror());
  std::vector<std::thread> threads;
  for (int value = 1; value <= 4; ++value) {
    threads.emplace_back([=] {
      Find<int(int)>(library, "aclrtSetDevice")(0);
      void* stream = nullptr;
      Find<int(void**)>(library, "aclrtCreateStream")(&stream);
      for (int i = 0; i < 25; ++i) Find<void(int, void*)>(library, "Launch")(value, stream);
      Find<int(void*)>(library, "aclrtSynchronizeStream")(stream);
    });
  }
  for (std::thread& thread : threads) thread.join();
}
