// printf for kernels.
#pragma once

#include "pemsim/builtins.h"
