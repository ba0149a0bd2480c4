// bisheng and ccec called directly.
#include <algorithm>

#include "support/text.h"
#include "tests/builds/toolkit.h"

namespace pemsim {
namespace {

TEST_CASE("a shared library is loaded by name, and serves several threads and streams") {
  const Toolkit toolkit;
  toolkit.Shell(
      "ccec -xcce --cce-aicore-arch=dav-c220-vec -mllvm -api-deps-filter -dc asc/offset.cpp\n"
      "bisheng -shared -fPIC --npu-arch=dav-2201 asc/kernel.asc offset.o -o libkernels.so\n"
      "clang++-19 threads.cpp -o threads");
  const std::string output = toolkit.Shell("./threads");
  for (const std::string result : {"13", "23", "33", "43"})
    CHECK(std::ranges::count(Split(output, '\n'), "[AIV Block 0/1] result " + result) == 25);
}

TEST_CASE("a static library links with an ordinary compiler, through the vendor's folders and names") {
  const Toolkit toolkit;
  CHECK_CONTAINS(
      toolkit.Shell(
          "prefix/compiler/ccec_compiler/bin/bisheng -lib asc/kernel.asc asc/offset.cpp -o libkernels.a\n"
          "unset LIBRARY_PATH; export LD_LIBRARY_PATH=$PWD/prefix/$(uname -m)-linux/lib64\n"
          "clang++-19 asc/main.cpp -Iprefix/runtime/include -L. -lkernels -L$LD_LIBRARY_PATH -lacl_rt -o "
          "demo\n"
          "LD_PRELOAD=$PWD/prefix/tools/simulator/Ascend910B1/lib/libruntime_camodel.so ./demo 2>&1 | head "
          "-1"),
      "result 43");
}

TEST_CASE("a header's other name works with its own folder first on the search path") {
  CHECK_CONTAINS(
      Toolkit().Shell(
          "printf '#include <opdev/bfloat16.h>\\n#include <opdev/fp16_t.h>\\n' |\n"
          "clang++-19 -xc++ -std=c++17 -E -Iprefix/include/aclnn -Iprefix/include - | grep fp16_t"),
      "using fp16_t");
}

TEST_CASE("a failed assertion gives the program an error code, and the run a fault's status") {
  const Toolkit toolkit;
  const Termination run = toolkit.Try("pemsim run assertion.asc");
  CHECK(run.exit_code == 4);
  CHECK_CONTAINS(run.output, "codes 507015 and 0");
}

TEST_CASE("launch headers are written for the other sources of one command") {
  const Toolkit toolkit;
  CHECK(toolkit.Shell("cd classic; pemsim cc -DADDEND=1 -DHAVE_WORKSPACE -DHAVE_TILING -Iinclude main.cpp "
                      "kernel.cpp; ./a.out") == "value 44, user workspace at 16777216\n");
}

TEST_CASE("the workspace is the marked parameter, or else the last one under HAVE_WORKSPACE") {
  const Toolkit toolkit;
  toolkit.Write("spaces.asc", R"(#include "kernel_operator.h"
__aicore__ void Show(GM_ADDR a, GM_ADDR b) { printf("%ld %ld %ld\n", (long)GetSysWorkSpacePtr(), (long)a, (long)b); }
__global__ __vector__ void Before(__kfc_workspace__ GM_ADDR a, GM_ADDR b) { Show(a, b); }
__global__ __vector__ void Within(GM_ADDR __kfc_workspace__ const a, GM_ADDR b) { Show(a, b); }
__global__ __vector__ void Unmarked(GM_ADDR a, GM_ADDR b) { Show(a, b); }
#include "acl/acl.h"
int main() { aclrtSetDevice(0); for (auto* kernel : {Before, Within, Unmarked}) kernel<<<1, 0, nullptr>>>((GM_ADDR)1, (GM_ADDR)2); }
)");
  CHECK(toolkit.Shell(
            "bisheng -include initializer_list -DHAVE_WORKSPACE spaces.asc; ./a.out | cut -d' ' -f4-") ==
        "1 16777217 2\n1 16777217 2\n2 1 16777218\n");
}

TEST_CASE("the CPU arm of a Matmul project finds its workspace by name, and a launch gives a status") {
  const Toolkit toolkit;
  toolkit.Write("named.asc", R"(#include "lib/matmul_intf.h"
__global__ __vector__ void k(GM_ADDR workspace, GM_ADDR) { printf("at %ld\n", (long)GetSysWorkSpacePtr()); }
#include "acl/acl.h"
int main() { aclrtSetDevice(0); return static_cast<int>(k<<<1, 0, nullptr>>>((GM_ADDR)7, nullptr)); }
)");
  CHECK_CONTAINS(toolkit.Shell("bisheng -DASCENDC_CPU_DEBUG named.asc; ./a.out"), "at 7");
}

TEST_CASE("--library-headers charges a library's code to the line that called it") {
  const Toolkit toolkit;
  toolkit.Write("library/twice.h", "inline __aicore__ void Twice(int x) { printf(\"%d\\n\", 2 * x); }\n");
  toolkit.Write("user.asc",
                "#include \"library/twice.h\"\n__global__ __vector__ void k(int x) { Twice(x); }\n"
                "#include <acl/acl.h>\nint main() { aclrtSetDevice(0); k<<<1, 0, nullptr>>>(2); }\n");
  CHECK_CONTAINS(toolkit.Shell("pemsim run --json - user.asc"), "twice.h");
  const std::string marked = toolkit.Shell("pemsim run --library-headers library/ --json - user.asc");
  CHECK_CONTAINS(marked, "user.asc");
  CHECK(marked.find("twice.h") == std::string::npos);
}

TEST_CASE("a kernel compiled at run time is captured in a graph, which runs only when replayed") {
  const Toolkit toolkit;
  CHECK(toolkit.Shell("bisheng rtc.cpp -lacl_rtc -o rtc; ./rtc -DFACTOR=7") == "total -12600\n");
  CHECK(toolkit.Read("graph.json") == "[\"record event\", \"ops::Advance<long>\"]\n");
  CHECK_CONTAINS(toolkit.Try("./rtc -g").output, "undeclared identifier 'FACTOR'");
}

TEST_CASE("a template may name a call that does not exist, until it is used") {
  const Toolkit toolkit;
  toolkit.Write("unused.asc", R"(namespace AscendC {}
template <class T> __aicore__ void ForAnotherChip(T x) { AscendC::NoSuchCall(x); }
template <class T> __global__ __vector__ void k(T x) { CALL; }
#include "acl/acl.h"
int main() { aclrtSetDevice(0); k<<<1, 0, nullptr>>>(6); }
)");
  CHECK_CONTAINS(toolkit.Shell(R"(bisheng unused.asc '-DCALL=printf("got %d\n", x)'; ./a.out)"), "got 6");
  CHECK_CONTAINS(toolkit.Try("bisheng unused.asc '-DCALL=ForAnotherChip(x)'").output,
                 "'NoSuchCall' in namespace 'AscendC'");
}

TEST_CASE("a tiling's bytes become a constant") {
  const Workspace workspace;
  workspace.Write("ahead.asc", R"(struct Tiling { int32_t rows; int16_t step; };
constexpr uint8_t kBytes[] = {0, 2, 0, 0, 0xfe, 0xff, 0, 0};
static_assert(convert_from_bytes<Tiling>(kBytes).rows == 512 && convert_from_bytes<Tiling>(kBytes).step == -2);
)");
  workspace.Expect(0, {"cc", "-c", "ahead.asc"});
}

TEST_CASE("options for what is not simulated fail by name") {
  const Workspace workspace;
  workspace.Write("k.asc", "");
  for (const std::string option : {"--cce-aicore-arch=dav-m200", "--npu-soc=Ascend310B1", "--enable-simt",
                                   "--cce-auto-sync-log=x", "-Xhost-start", "--cce-unheard-of"})
    CHECK_CONTAINS(workspace.Expect(2, {"cc", "-c", "k.asc", option}), option);
  CHECK_CONTAINS(workspace.Expect(2, {"cc", "k.asc", "--library-headers=absent"}), "absent is not a folder");
}

}  // namespace
}  // namespace pemsim
