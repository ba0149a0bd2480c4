/* The headers are C too, and mstx needs no library. */
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_matmul.h"
#include "hccl/hccl.h"
#include "ms_tools_ext.h"
#include "mspti/mspti.h"
#include "pemsim/plugin.h"

int main(void) {
  mstxMarkA("nobody listens", NULL);
  const mstxMemPermissionsAssignRegionsDesc_t readable = {MSTX_MEM_PERMISSIONS_REGION_FLAGS_READ,
                                                          {MSTX_MEM_REGION_REF_TYPE_POINTER, {NULL}}};
  const mstxMemPermissionsAssignBatch_t batch = {1, &readable};
  mstxMemPermissionsAssign(globalDomain, &batch);
  return (int)mstxRangeStartA("nor to this", NULL);
}
