// Another name for tiling/tiling_api.h.
#pragma once

#include "../../tiling/tiling_api.h"
