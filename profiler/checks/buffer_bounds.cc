#include "profiler/checks/buffer_bounds.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/abi.h"
#include "isa/instruction.h"
#include "support/text.h"

namespace pemsim {
namespace {

bool IsPlainCopy(Opcode opcode) {
  using enum Opcode;
  return opcode == kGmToUb || opcode == kUbToGm || opcode == kGmToUbPadded || opcode == kUbToGmPadded ||
         opcode == kGmToL1 || opcode == kL1ToGm;
}

// Whole repeats and fractals are often read for the sake of a part.
bool IsRoundingUp(const IssueEvent& event, const Access& access, Bytes excess) {
  if (access.writes() || IsPlainCopy(event.instruction.info->opcode)) return false;
  return access.space != Space::kUb || excess < Bytes(kRepeatBytes);
}

std::string Advice(const IssueEvent& event) {
  const Access* global = event.footprint.In(Space::kGm);
  if (global == nullptr || !IsPlainCopy(event.instruction.info->opcode) || global->Pieces() == 1 ||
      global->length.count() % kBlockBytes == 0) {
    return "";
  }
  return fmt::format(
      ". Each of its {} bursts of {} takes whole 32-byte blocks of UB; for contiguous data, use one burst of "
      "{}",
      global->Pieces(), Counted(global->length.count(), "byte"), Counted(global->Total().count(), "byte"));
}

}  // namespace

void BufferBounds::Clear() {
  for (std::vector<Row>& rows : rows_) rows.clear();
}

void BufferBounds::OnNote(const NoteEvent& event) {
  if (event.kind == NoteKind::kBuffersEnd) Clear();
  if (event.kind != NoteKind::kBuffer) return;
  const auto [space, address, size, count] = event.operands;
  std::vector<Row>& rows = rows_[space];
  std::erase_if(rows, [&](const Row& row) { return row.range.end > Address(address); });
  if (size * count > 0)
    rows.push_back(
        {{Address(address), Address(address + size * count)}, Bytes(static_cast<int64_t>(size)), event.site});
}

std::optional<BufferBounds::Buffer> BufferBounds::BufferOf(const Access& access) const {
  for (const Row& row : rows_[Index(access.space)]) {
    if (!row.range.Holds(access.base)) continue;
    Address begin = row.range.begin;
    while (begin + row.size <= access.base) begin = begin + row.size;
    return Buffer{{begin, begin + row.size}, row.site};
  }
  return std::nullopt;
}

Site BufferBounds::SiteOfBuffer(Space space, Address address) const {
  const std::optional<Buffer> buffer = BufferOf({.space = space, .base = address});
  return buffer ? buffer->site : kNoSite;
}

bool BufferBounds::IsOverrun(const Access& access, Address address) const {
  const std::optional<Buffer> buffer = BufferOf(access);
  return buffer && address >= buffer->range.end;
}

void BufferBounds::OnIssue(const IssueEvent& event) const {
  for (const Access& access : event.footprint) {
    const std::optional<Buffer> buffer = BufferOf(access);
    if (!buffer || access.End() <= buffer->range.end || access.approximate ||
        IsRoundingUp(event, access, access.End() - buffer->range.end)) {
      continue;
    }
    return Report(event, access, *buffer);
  }
}

// Kernels also treat neighbouring buffers as one on purpose, so only the plainest case is an error.
void BufferBounds::Report(const IssueEvent& event, const Access& access, const Buffer& buffer) const {
  const InstructionInfo& info = *event.instruction.info;
  const Severity severity =
      IsPlainCopy(info.opcode) && access.base == buffer.range.begin ? Severity::kError : Severity::kWarning;
  if (CountAgain(core_.findings, FindingKind::kOutOfBounds, severity, event.site) != nullptr) return;
  core_.findings.push_back(
      {FindingKind::kOutOfBounds,
       severity,
       fmt::format("{} {} {}, which ends {} past its {}-byte buffer{} ({})", info.name,
                   access.writes() ? "writes" : "reads", Describe(access.space, SpanOf(access)),
                   Counted((access.End() - buffer.range.end).count(), "byte"),
                   Grouped((buffer.range.end - buffer.range.begin).count()), Advice(event), core_.Label()),
       {{event.site}, {buffer.site, "the buffer is " + Describe(access.space, buffer.range)}}});
}

}  // namespace pemsim
