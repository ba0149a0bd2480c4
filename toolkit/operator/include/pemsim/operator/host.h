// What op_host code gets from register/op_def_registry.h and its relatives.
#pragma once

// Projects count on the vendor's headers to include these.
#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <limits>
#include <list>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "graph.h"
#include "library.h"
#include "platform_manager.h"
#include "securec.h"

namespace ge {

constexpr Status SUCCESS = GRAPH_SUCCESS;
constexpr Status FAILED = GRAPH_FAILED;
using std::make_shared;
using std::map;
using std::shared_ptr;
using std::string;
using std::to_string;
using std::unique_ptr;
using std::vector;

}  // namespace ge

// Some projects define their own, which then hides this one.
namespace pemsim::aclnn::defaults {
struct CompileInfoBase {};
}  // namespace pemsim::aclnn::defaults
namespace optiling {
using namespace pemsim::aclnn::defaults;  // NOLINT(google-build-using-namespace)
}

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

using std::map;
using std::pair;
using std::string;
using std::to_string;
using std::unordered_map;
using std::vector;

#define FMK_FUNC_HOST_VISIBILITY
#define FMK_FUNC_DEV_VISIBILITY
#ifndef ASCENDC_EXTERN_C
#define ASCENDC_EXTERN_C
#endif
