// The Matmul object. docs/matmul.md lists what is here.
#pragma once

#include "../kernel_operator.h"
#include "../kernel_tiling/kernel_tiling.h"
#include "../pemsim/matmul/objects.h"
