/* MSPTI: callbacks from the runtime, and records of what it did. This compiles as C and as C++11. */
#pragma once

#include "mspti_activity.h"
#include "mspti_callback.h"
#include "mspti_cbid.h"
#include "mspti_result.h"
