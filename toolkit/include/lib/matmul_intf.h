// The Matmul object. docs/matmul.md lists what is here.
#pragma once

#include "../kernel_operator.h"
#include "../kernel_tiling/kernel_tiling.h"
#include "../pemsim/matmul/objects.h"

// Programs write `mm.template IterateAll(c)`, which the vendor's compiler accepts.
#pragma clang diagnostic ignored "-Wmissing-template-arg-list-after-template-kw"
