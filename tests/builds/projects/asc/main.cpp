#include "acl/acl.h"

extern "C" void Launch(int value, void* stream);

int main() {
  Launch(4, nullptr);
  return aclrtSynchronizeDevice();
}
