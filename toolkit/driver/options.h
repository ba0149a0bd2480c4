// The command line of `pemsim cc`, which follows a C++ compiler's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pemsim {

struct CompileOptions {
  enum class Product : uint8_t { kProgram, kSharedLibrary, kObject, kDeviceBundle };

  Product product = Product::kProgram;
  std::string output;
  std::vector<std::string> sources;
  std::string optimization = "-O2";
  std::string standard = "-std=c++17";
  bool debug = false;
  bool auto_sync = true;
  bool all_ascendc = false;               // -x asc
  std::vector<std::string> preprocessor;  // For every pass.
  std::vector<std::string> host;          // For the host's compiler and linker.
  std::vector<std::string> linker;        // Objects and libraries, in order.
};

// Throws UserError.
CompileOptions ParseCompileOptions(const std::vector<std::string>& arguments);

bool IsSourceFile(std::string_view path);

}  // namespace pemsim
