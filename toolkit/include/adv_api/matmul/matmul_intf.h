// Another name for lib/matmul_intf.h.
#pragma once

#include "../../lib/matmul_intf.h"
