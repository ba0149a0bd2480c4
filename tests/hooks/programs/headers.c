/* The headers are C too, and mstx needs no library. */
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_matmul.h"
#include "hccl/hccl.h"
#include "mspti/mspti.h"
#include "ms_tools_ext.h"
#include "pemsim/plugin.h"

int main(void) {
  mstxMarkA("nobody listens", NULL);
  return (int)mstxRangeStartA("nor to this", NULL);
}
