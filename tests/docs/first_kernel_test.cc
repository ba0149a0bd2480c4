// The kernel of docs/chip.md, and the edits that the page suggests.
#include "support/text.h"
#include "tests/support/workspace.h"

namespace pemsim {
namespace {

TEST_CASE("the manual's first kernel is right, and each of its edits is a race") {
  const std::string page = ReadFile("docs/chip.md");
  const size_t start = page.find("#include <cstdio>");
  const std::string source = page.substr(start, page.find("```", start) - start);
  const Workspace workspace;
  CHECK_CONTAINS(workspace.Expect(0, {"run", workspace.Write("twice.asc", source)}), "42\n");
  for (const auto& [from, to] : std::map<std::string, std::string>{
           {"SetFlag<HardEvent::MTE2_V>(0);\n  WaitFlag<HardEvent::MTE2_V>(0);", ""},
           {"aclrtSynchronizeStream(nullptr);", ""},
           {"GetBlockIdx() * kTile", "GetBlockIdx() * (kTile - 8)"}}) {
    CHECK_CONTAINS(workspace.Expect(4, {"run", workspace.Write("twice.asc", ReplacedAll(source, from, to))}),
                   "[race]");
  }
}

}  // namespace
}  // namespace pemsim
