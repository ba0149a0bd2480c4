// The Ascend C kernel API. docs/ascendc.md lists what is here.
#pragma once

#ifndef PEMSIM_INLINE
#error "kernel_operator.h is Ascend C: compile this file with `pemsim cc`"
#endif

#ifdef ASCENDC_CPU_DEBUG
#include <iostream>  // There a kernel is ordinary C++, and prints with it.
#endif

#include "pemsim/ascendc/control.h"
#include "pemsim/ascendc/copy.h"
#include "pemsim/ascendc/copy_layouts.h"
#include "pemsim/ascendc/cross_core.h"
#include "pemsim/ascendc/cube.h"
#include "pemsim/ascendc/cube_groups.h"
#include "pemsim/ascendc/cube_intrinsics.h"
#include "pemsim/ascendc/debug.h"
#include "pemsim/ascendc/fixpipe.h"
#include "pemsim/ascendc/internals.h"
#include "pemsim/ascendc/intrinsics.h"
#include "pemsim/ascendc/load_3d.h"
#include "pemsim/ascendc/pipe.h"
#include "pemsim/ascendc/queue.h"
#include "pemsim/ascendc/scalar.h"
#include "pemsim/ascendc/standard.h"
#include "pemsim/ascendc/sync.h"
#include "pemsim/ascendc/system.h"
#include "pemsim/ascendc/tensor.h"
#include "pemsim/ascendc/tensor_list.h"
#include "pemsim/ascendc/tiling.h"
#include "pemsim/ascendc/vector_arithmetic.h"
#include "pemsim/ascendc/vector_compare.h"
#include "pemsim/ascendc/vector_fused.h"
#include "pemsim/ascendc/vector_gather.h"
#include "pemsim/ascendc/vector_logic.h"
#include "pemsim/ascendc/vector_reduce.h"
#include "pemsim/ascendc/vector_sort.h"
#include "pemsim/ascendc/vector_transpose.h"
#include "pemsim/library/library.h"
#include "pemsim/region.h"
