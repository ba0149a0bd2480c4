// Compiles a template kernel while running, captures its launch across two streams, and replays that.
#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "acl/acl_rt_compile.h"

#define MUST(call) \
  if ((call) != ACL_SUCCESS) return std::puts("failed: " #call)

const char* const kSource = R"(#include "step.h"
namespace ops {
template <class T>
__global__ __vector__ void Advance(int8_t scale, __gm__ T* total, int16_t amount) { *total += scale * amount * STEP; }
})";

int main(int /*argc*/, char** argv) {
  aclrtSetDevice(0);
  const char* header = "#define STEP FACTOR";
  const char* header_name = "step.h";
  const char* options[] = {"--npu-arch=dav-2201", argv[1]};
  aclrtcProg program = nullptr;
  size_t size = 0;
  MUST(aclrtcCreateProg(&program, kSource, "advance", 1, &header, &header_name));
  MUST(aclrtcAddNameExpr(program, "ops::Advance<int64_t>"));
  MUST(aclrtcAddNameExpr(program, "ops::Advance<float>"));
  if (aclrtcCompileProg(program, 2, options) != ACL_SUCCESS) {
    MUST(aclrtcGetCompileLogSize(program, &size));
    std::vector<char> log(size);
    MUST(aclrtcGetCompileLog(program, log.data()));
    return std::puts(log.data());
  }
  MUST(aclrtcGetBinDataSize(program, &size));
  std::vector<char> bytes(size);
  const char* symbol = nullptr;
  aclrtBinHandle binary = nullptr;
  aclrtFuncHandle function = nullptr;
  MUST(aclrtcGetBinData(program, bytes.data()));
  MUST(aclrtcGetLoweredName(program, "ops::Advance<int64_t>", &symbol));
  MUST(aclrtBinaryLoadFromData(bytes.data(), size, nullptr, &binary));
  MUST(aclrtBinaryGetFunction(binary, symbol, &function));
  MUST(aclrtcDestroyProg(&program));

  void* total = nullptr;
  aclrtStream first = nullptr;
  aclrtStream second = nullptr;
  aclrtEvent event = nullptr;
  aclmdlRI graph = nullptr;
  int8_t scale = -2;
  int16_t amount = 300;
  void* arguments[] = {&scale, &total, &amount};
  MUST(aclrtMalloc(&total, 8, ACL_MEM_MALLOC_HUGE_FIRST));
  MUST(aclrtMemset(total, 8, 0, 8));
  MUST(aclrtCreateStream(&first));
  MUST(aclrtCreateStream(&second));
  MUST(aclrtCreateEvent(&event));
  MUST(aclmdlRICaptureBegin(first, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
  MUST(aclrtRecordEvent(event, first));
  MUST(aclrtStreamWaitEvent(second, event));
  MUST(aclrtLaunchKernelWithArgsArray(function, 1, second, nullptr, arguments));
  MUST(aclmdlRICaptureEnd(first, &graph));
  MUST(aclmdlRIDebugJsonPrint(graph, "graph.json", 0));
  for (int i = 0; i < 3; ++i) MUST(aclmdlRIExecuteAsync(graph, second));
  long result = 0;
  MUST(aclrtSynchronizeDevice());
  MUST(aclrtMemcpy(&result, 8, total, 8, ACL_MEMCPY_DEVICE_TO_HOST));
  std::printf("total %ld\n", result);
}
