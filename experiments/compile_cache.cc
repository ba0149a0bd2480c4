#include "experiments/compile_cache.h"

#include "sim/archive.h"
#include "toolkit/driver/cache.h"
#include "toolkit/driver/compiler.h"

namespace pemsim {

namespace fs = std::filesystem;

fs::path CachedProgram(const Installation& installation, const std::vector<std::string>& arguments,
                       const fs::path& fallback) {
  CompileOptions options = ParseCompileOptions(arguments);
  std::string key = fs::current_path().string() + "\n";
  Pack(arguments, key);
  return CachedFile(installation, key, fs::path(options.sources.at(0)).stem(), fallback,
                    [&](const fs::path& output) {
                      options.output = output;
                      return Compile(installation, options);
                    });
}

}  // namespace pemsim
