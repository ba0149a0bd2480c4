#include "offset.h"

__aicore__ int Offset() { return kOffset; }
