// What a kernel's source says about its own variants. It is read from the source, preprocessed with
// __PEMSIM_SURVEY__, under which the macros concerned leave marks.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "isa/abi.h"
#include "pemsim/operator/template_key.h"
#include "toolkit/driver/toolchain.h"

namespace pemsim {

// Defines the marks. It goes after the toolkit's headers.
extern const std::string_view kSurveyMacros;

struct Survey {
  std::map<std::string, bool> kernels;  // Whether each is a template.
  std::set<uint64_t> keys;              // Of TILING_KEY_IS. Empty if one of them is not a global constant.
  std::map<uint64_t, KernelType> type_of_key;
  std::optional<KernelType> default_type;
  aclnn::TemplateParameters declared;
  std::vector<aclnn::TemplateParameters> selections;
  std::set<std::string> global_structs;
  std::set<std::string> host_structs;  // In namespace optiling, from a header that the host shares.
  bool registers_tiling = false;       // It names a plain struct of its own.
};

// Throws UserError if a template parameter's values are not constants.
Survey SurveyKernel(const Toolchain& tools, const std::string& preprocessed);

}  // namespace pemsim
