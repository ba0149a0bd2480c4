#include "acl/acl.h"

extern "C" void Launch(int value, void* stream);

int main() {
  aclrtSetDevice(0);
  Launch(4, nullptr);
  return aclrtSynchronizeDevice();
}
