// One of the documented ways to include the kernel API.
#pragma once

#include "kernel_operator.h"
