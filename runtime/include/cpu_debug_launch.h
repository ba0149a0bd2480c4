// Programs include this to use <<<>>> under ASCENDC_CPU_DEBUG, which needs nothing more here.
#pragma once

#include "tikicpulib.h"
