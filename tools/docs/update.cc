// Rewrites the generated pages. Run it from the repository's root.
#include <cstdio>

#include "support/files.h"
#include "tools/docs/reference.h"

int main() {
  try {
    for (const auto& [path, page] : pemsim::CurrentPages()) pemsim::ReplaceFile(path, page);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
