// What a library's definitions say of one operator. `pemsim-op describe` hands these to the build.
#pragma once

#include <string>

namespace pemsim {

struct GeneratedApi {
  std::string header_name;
  std::string header;
  std::string source;  // In C. Its functions are weak, so that hand-written ones win.
};

struct OperatorSummary {
  std::string type;
  std::string kernel_file;  // Without its suffix.
  std::string kernel_function;
  bool names_this_chip = false;
  GeneratedApi api;
  GeneratedApi inner_api;  // aclnnInner<Type>, for a hand-written call to wrap.
};

}  // namespace pemsim
