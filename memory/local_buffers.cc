#include "memory/local_buffers.h"

#include <fmt/core.h>

#include "sim/finding.h"
#include "support/text.h"

namespace pemsim {

LocalBuffers::LocalBuffers(const Chip& chip, CoreKind kind) : reserved_ub_(chip.ub_reserved_size) {
  constexpr int64_t kPage = 4096;
  std::array<int64_t, kSpaceCount> offsets{};
  const CoreDesign& design = chip.architecture().core(kind);
  int64_t total = 0;
  for (size_t space = Index(Space::kUb); space < kSpaceCount; ++space) {
    if (!design.Has(static_cast<Space>(space))) continue;
    sizes_[space] = chip.UsableSizeOf(static_cast<Space>(space));
    offsets[space] = total;
    total += RoundUp(sizes_[space].count(), kPage);
  }
  pages_ = HostPages::Poisoned(Bytes(total));
  for (size_t space = 0; space < kSpaceCount; ++space) {
    if (sizes_[space] > Bytes(0)) data_[space] = pages_.data() + offsets[space];
  }
}

LocalBuffers::LocalBuffers(const LocalBuffers& other)
    : reserved_ub_(other.reserved_ub_), pages_(other.pages_), sizes_(other.sizes_) {
  for (size_t space = 0; space < kSpaceCount; ++space) {
    if (other.data_[space] != nullptr)
      data_[space] = pages_.data() + (other.data_[space] - other.pages_.data());
  }
}

void LocalBuffers::ThrowOutside(const Access& access, std::string_view who) const {
  // Tensors hold 32-bit addresses, so a negative offset arrives as a large one.
  const bool negative = access.base.value() > INT32_MAX;
  const int64_t start =
      negative ? static_cast<int32_t>(access.base.value()) : static_cast<int64_t>(access.base.value());
  throw KernelFault(
      FindingKind::kOutOfBounds,
      fmt::format(
          "{} {} bytes {} to {} of {}, which has {}{}", who, access.writes() ? "writes" : "reads",
          Grouped(start), Grouped(start + access.Span().count() - 1), Name(access.space),
          Counted(size(access.space).count(), "byte"),
          access.space == Space::kUb && reserved_ub_ > Bytes(0)
              ? fmt::format(" below the {} that UB.reserved_size reserves", Grouped(reserved_ub_.count()))
              : ""));
}

}  // namespace pemsim
