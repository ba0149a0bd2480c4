// The headers that a source starts with are precompiled, which must change nothing but the time.
#include <filesystem>

#include "tests/support/workspace.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

// The helper lies between two system headers, and so in the preamble.
constexpr const char* kHelper = R"(#include <cstdint>
__aicore__ inline void Fill(__gm__ float* out) {
  __ubuf__ float staged[8];
  staged[0] = VALUE;
  *out = staged[0];
}
__aicore__ inline void Near(float* place) { *place = 1; }
)";

constexpr const char* kSource = R"(#include "helper.h"
#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __vector__ void fill(__gm__ float* out) { Fill(out); BODY }
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  float* out;
  aclrtMalloc((void**)&out, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  fill<<<1, nullptr, nullptr>>>(out);
  aclrtSynchronizeDevice();
  float value;
  aclrtMemcpy(&value, 4, out, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  printf("value %g\n", value);
}
)";

class Project : public Workspace {
 public:
  Project() {
    Write("helper.h", kHelper);
    Write("fill.asc", kSource);
  }

  Termination Compile(const std::string& value, const std::string& body = "") const {
    return Pemsim({"cc", "-DVALUE=" + value, "-DBODY=" + body, "fill.asc", "-o", "fill"});
  }

  std::string Built(const std::string& value) const {
    const Termination ending = Compile(value);
    REQUIRE_MESSAGE(ending.ok(), ending.output);
    return Read("fill");
  }

  std::vector<fs::path> Precompiled() const {
    std::vector<fs::path> files;
    for (const fs::path& entry : fs::directory_iterator(Path("cache/pemsim/shortcuts"))) {
      if (fs::exists(entry / "file")) files.push_back(entry / "file");
    }
    return files;
  }
};

TEST_CASE("a preamble is precompiled when it comes again, and gives the same program") {
  const Project project;
  const std::string first = project.Built("1");
  CHECK(project.Precompiled().empty());
  CHECK((project.Built("1") == first));
  CHECK(project.Precompiled().size() == 2);
  CHECK((project.Built("1") == first));

  for (const fs::path& file : project.Precompiled()) ReplaceFile(file, "damaged");
  CHECK((project.Built("1") == first));
  for (const fs::path& file : project.Precompiled()) CHECK(ReadFile(file) != "damaged");

  project.Built("2");
  CHECK_CONTAINS(project.Expect(0, {"run", "./fill"}), "value 2");
}

TEST_CASE("errors and warnings are the same with a precompiled preamble") {
  const Project project;
  project.Built("1");
  project.Built("1");
  for (const char* body : {"Near(out);", "Fill();", "} int Unfinished() {"}) {
    const Termination afresh = Project().Compile("1", body);
    const Termination after = project.Compile("1", body);
    CHECK_FALSE(afresh.output.empty());
    CHECK(after.output == afresh.output);
    CHECK(after.exit_code == afresh.exit_code);
  }
}

TEST_CASE("two projects with equal headers keep their own source lines") {
  const Workspace workspace;
  for (const std::string folder : {"first", "second"}) {
    workspace.Write(folder + "/helper.h", kHelper);
    workspace.Write(folder + "/fill.asc", kSource);
    for (int time = 0; time < 2; ++time) {
      REQUIRE(workspace
                  .Run({"env", "--chdir", folder, Workspace::Home() / "bin/pemsim", "cc", "-g", "-DVALUE=1",
                        "-DBODY=", "fill.asc", "-o", "fill"})
                  .ok());
    }
  }
  CHECK_CONTAINS(workspace.Expect(0, {"run", "--json", "-", "second/fill"}), "second/helper.h");
}

TEST_CASE("a cached program does not depend on precompiled preambles") {
  const Project project;
  const std::vector<std::string> command = {"cc",      "--device-only", "--cached", "-DVALUE=1",
                                            "-DBODY=", "fill.asc",      "-o",       "fill.o"};
  project.Expect(0, command);
  project.Write("fill.asc", std::string(kSource) + "// An edit.\n");
  project.Expect(0, command);
  REQUIRE(project.Precompiled().size() == 1);
  fs::remove_all(project.Path("cache/pemsim/shortcuts"));
  project.Expect(0, command);
  CHECK_FALSE(fs::exists(project.Path("cache/pemsim/shortcuts")));
}

}  // namespace
}  // namespace pemsim
