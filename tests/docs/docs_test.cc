#include "support/files.h"
#include "tests/support/checks.h"
#include "tools/docs/reference.h"

TEST_CASE("the generated pages match their tables") {
  for (const auto& [path, page] : pemsim::CurrentPages()) {
    CHECK_MESSAGE((pemsim::ReadFile(path) == page), path << " is out of date; run tools/update-docs");
  }
}
