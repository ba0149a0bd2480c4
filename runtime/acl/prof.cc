#include <cstdio>
#include <string_view>

#include "acl/acl_prof.h"

struct aclprofConfig {};

aclError aclprofInit(const char* /*profilerResultPath*/, size_t /*length*/) {
  std::fputs(
      "pemsim: note: the aclprof calls write nothing; run the program under `pemsim run` for a profile\n",
      stderr);
  return ACL_SUCCESS;
}

aclprofConfig* aclprofCreateConfig(uint32_t* /*deviceIdList*/, uint32_t /*deviceNums*/,
                                   aclprofAicoreMetrics /*aicoreMetrics*/,
                                   const aclprofAicoreEvents* /*aicoreEvents*/, uint64_t /*dataTypeConfig*/) {
  static aclprofConfig config;
  return &config;
}

uint64_t aclprofStr2Id(const char* message) {
  return message == nullptr ? UINT64_MAX : std::hash<std::string_view>()(message);
}

// NOLINTBEGIN(readability-named-parameter)
#define PEMSIM_HOST(name, parameters, reason) \
  aclError name parameters { return ACL_SUCCESS; }
#include "pemsim/no_effect.def"
// NOLINTEND(readability-named-parameter)
