// The numbers of graph/types.h under the names that C and kernels use.
#pragma once

#include "types.h"

enum {
#define PEMSIM_ENUMERATOR(name, number, bits, spelling, kernel_type) C_DT_##name = number,
  PEMSIM_DATA_TYPES(PEMSIM_ENUMERATOR)
#undef PEMSIM_ENUMERATOR
};

enum {
#define PEMSIM_ENUMERATOR(name) C_FORMAT_##name,
  PEMSIM_FORMATS(PEMSIM_ENUMERATOR)
#undef PEMSIM_ENUMERATOR
};
