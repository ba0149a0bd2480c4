#include "cores/scalar/buffer_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/instruction.h"
#include "sim/finding.h"
#include "support/text.h"

namespace pemsim {
namespace {

using Buffer = BufferPlan::Buffer;

Location Describe(const Buffer& buffer) {
  return {buffer.site, fmt::format("{} x {} at {}", buffer.count, Counted(buffer.size.count(), "byte"),
                                   Grouped(static_cast<int64_t>(buffer.address.value())))};
}

// Takes the buffers within a factor of 8 of the largest to be tiles, which shrink together.
std::string LargestTile(const std::vector<Buffer>& buffers, Bytes excess) {
  constexpr int64_t kSpread = 8;
  const Bytes largest = std::ranges::max(buffers, {}, &Buffer::size).size;
  Bytes tiles;
  for (const Buffer& buffer : buffers) {
    if (buffer.size * kSpread >= largest) tiles += buffer.size * buffer.count;
  }
  if (tiles <= excess) return "";
  const auto fits =
      static_cast<int64_t>(__int128{largest.count()} * (tiles - excess).count() / tiles.count());
  return fmt::format(". They fit if the large ones shrink in step, from {} bytes to {}",
                     Grouped(largest.count()), Grouped(fits / kBlockBytes * kBlockBytes));
}

}  // namespace

void BufferPlan::Add(const Buffer& buffer) {
  constexpr size_t kLongestList = 256;
  // A buffer placed over earlier ones takes over from them, so the list cannot outgrow the space.
  const auto is_replaced = [&](const Buffer& earlier) {
    return earlier.space == buffer.space && earlier.address >= buffer.address;
  };
  if (buffers_.size() > kLongestList || std::ranges::any_of(buffers_, is_replaced)) Check();
  std::erase_if(buffers_, is_replaced);
  buffers_.push_back(buffer);
  if (!first_misfit_ && buffer.End() - Address() > chip_.UsableSizeOf(buffer.space)) first_misfit_ = buffer;
}

void BufferPlan::ThrowOverflow() const {
  const Buffer misfit = first_misfit_.value_or(Buffer());
  std::vector<Buffer> buffers = buffers_;
  std::erase_if(buffers, [&](const Buffer& buffer) { return buffer.space != misfit.space; });
  std::vector<Location> locations = {Describe(misfit)};
  for (const Buffer& buffer : buffers) {
    if (buffer.address != misfit.address) locations.push_back(Describe(buffer));
  }
  const Bytes needed = buffers.back().End() - Address();
  const Bytes usable = chip_.UsableSizeOf(misfit.space);
  const Bytes reserved = chip_.SizeOf(misfit.space) - usable;
  throw KernelFault(
      FindingKind::kBufferOverflow,
      fmt::format(
          "the buffers in {} need {} bytes, {} more than the {} it has{}{}", Name(misfit.space),
          Grouped(needed.count()), Grouped((needed - usable).count()), Grouped(usable.count()),
          reserved > Bytes(0) ? fmt::format(" beside the {} reserved", Grouped(reserved.count())) : "",
          LargestTile(buffers, needed - usable)),
      std::move(locations));
}

}  // namespace pemsim
