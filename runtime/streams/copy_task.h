// A copy or a fill that the host asks for. It takes time on a link, and moves its bytes when it ends.
#pragma once

#include "runtime/runtime.h"

namespace pemsim {

struct Transfer {
  const void* dst;
  const void* src;  // Null for a fill.
  size_t width;
  size_t height = 1;
  size_t dst_pitch = 0;
  size_t src_pitch = 0;
  std::optional<aclrtMemcpyKind> kind;  // Empty for a fill.
  int32_t value = 0;
  bool heeds_kind = true;
};

// Queues it for the present call. As on a card, the call waits for one that is on no stream, or that has an
// end in ordinary host memory. Throws AclFailure for a bad operand.
void EnqueueTransfer(Runtime& runtime, StreamPlace place, const Transfer& transfer);

// Moves the bytes now, in no time and on no stream.
void MoveBytes(Runtime& runtime, const Transfer& transfer);

}  // namespace pemsim
