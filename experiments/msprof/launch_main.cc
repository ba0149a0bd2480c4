// pemsim-launch CONFIG.json: the host program for msprof's --config.
#include <cstdio>
#include <cstdlib>

#include "acl/acl.h"
#include "experiments/msprof/kernel_case.h"
#include "pemsim/launch.h"
#include "sim/finding.h"
#include "support/files.h"

namespace pemsim {
namespace {

// The runtime has said why.
void Check(aclError status) {
  if (status != ACL_SUCCESS) throw UserError("the launch was given up");
}

void* Upload(const CaseParameter& parameter) {
  const size_t size = parameter.size.count();
  void* device = nullptr;
  if (size == 0) return device;
  Check(aclrtMalloc(&device, size, ACL_MEM_MALLOC_HUGE_FIRST));
  if (parameter.input.empty()) return device;
  const std::string contents = ReadFile(parameter.input);
  Check(aclrtMemcpy(device, size, contents.data(), contents.size(), ACL_MEMCPY_HOST_TO_DEVICE));
  return device;
}

void Save(const CaseParameter& parameter, const void* device) {
  std::string contents(parameter.size.count(), '\0');
  Check(aclrtMemcpy(contents.data(), contents.size(), device, contents.size(), ACL_MEMCPY_DEVICE_TO_HOST));
  std::filesystem::create_directories(parameter.output.parent_path());
  ReplaceFile(parameter.output, contents, std::filesystem::perms(0640));
}

void Launch(const KernelCase& kernel) {
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  std::vector<void*> pointers;
  pointers.reserve(kernel.parameters.size());
  for (const CaseParameter& parameter : kernel.parameters) pointers.push_back(Upload(parameter));
  pemsimConfigureLaunch(kernel.blocks, nullptr);
  pemsimLaunchKernel(kernel.bundle.data(), kernel.symbol.c_str(), static_cast<const void*>(pointers.data()),
                     pointers.size() * sizeof(void*));
  Check(aclrtSynchronizeDevice());
  for (size_t i = 0; i < pointers.size(); ++i) {
    if (!kernel.parameters[i].output.empty()) Save(kernel.parameters[i], pointers[i]);
  }
}

}  // namespace
}  // namespace pemsim

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw pemsim::UserError("this program is for msprof op --config");
    pemsim::Launch(pemsim::ReadKernelCase(argv[1]));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "pemsim: error: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
