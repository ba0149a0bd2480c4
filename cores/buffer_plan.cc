#include "cores/buffer_plan.h"

#include <fmt/core.h>

#include "sim/finding.h"
#include "sim/text.h"

namespace pemsim {
namespace {

Mention Describe(const BufferPlan::Buffer& buffer) {
  return {buffer.site, fmt::format("{} x {} at {}", buffer.count, Counted(buffer.size.count(), "byte"),
                                   Grouped(static_cast<int64_t>(buffer.address.value())))};
}

}  // namespace

void BufferPlan::Add(const Chip& chip, const Buffer& buffer) {
  // A buffer placed over earlier ones takes over from them, so the list cannot outgrow the space.
  std::erase_if(buffers_, [&](const Buffer& earlier) {
    return earlier.space == buffer.space && earlier.address >= buffer.address;
  });
  const Bytes needed = buffer.address + buffer.size * buffer.count - Address();
  const Bytes capacity = chip.SizeOf(buffer.space);
  if (needed <= capacity) {
    buffers_.push_back(buffer);
    return;
  }
  std::vector<Mention> mentions = {Describe(buffer)};
  for (const Buffer& earlier : buffers_) {
    if (earlier.space == buffer.space) mentions.push_back(Describe(earlier));
  }
  throw KernelFault(
      FindingKind::kBufferOverflow,
      fmt::format("the buffers in {} need {} bytes, {} more than the {} it has", Name(buffer.space),
                  Grouped(needed.count()), Grouped((needed - capacity).count()), Grouped(capacity.count())),
      std::move(mentions));
}

}  // namespace pemsim
