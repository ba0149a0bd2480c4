// The high-level calls of Ascend C, as device code over the basic vector calls. docs/library.md lists them.
#pragma once

#include "activation.h"
#include "broadcast.h"
#include "cumulative_sum.h"
#include "fill.h"
#include "filter.h"
#include "math.h"
#include "normalization.h"
#include "normalization_steps.h"
#include "quantization.h"
#include "rearrange.h"
#include "reduce.h"
#include "softmax.h"
#include "softmax_flash.h"
#include "top_k.h"
#include "trans_data.h"
