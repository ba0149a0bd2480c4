// The C API, on raw pointers. docs/ascendc.md lists what is here.
#pragma once

#include "../kernel_operator.h"
#include "../pemsim/c_api/arithmetic.h"
#include "../pemsim/c_api/control.h"
#include "../pemsim/c_api/copies.h"
#include "../pemsim/c_api/cube.h"
#include "../pemsim/c_api/selection.h"
