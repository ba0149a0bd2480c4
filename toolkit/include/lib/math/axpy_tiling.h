// The host functions of Axpy, which tiling/tiling_api.h has with all the others.
#pragma once

#include "../../tiling/tiling_api.h"
