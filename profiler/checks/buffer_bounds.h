// Finds instructions that run out of the buffer in which they start, as InitBuffer or an allocator sized it.
#pragma once

#include <optional>
#include <vector>

#include "profiler/checks/context.h"
#include "profiler/checks/overlap.h"

namespace pemsim {

class BufferBounds {
 public:
  explicit BufferBounds(const CheckedCore& core) : core_(core) {}

  void OnNote(const NoteEvent& event);
  void OnIssue(const IssueEvent& event) const;
  void Clear();

  // Whether `address` lies past the end of the buffer in which `access` starts.
  bool IsOverrun(const Access& access, Address address) const;
  // Where the buffer that holds `address` was made, or kNoSite.
  Site SiteOfBuffer(Space space, Address address) const;

 private:
  // Equal buffers, one after another.
  struct Row {
    ByteRange range;
    Bytes size;
    Site site;
  };

  struct Buffer {
    ByteRange range;
    Site site;
  };

  std::optional<Buffer> BufferOf(const Access& access) const;
  void Report(const IssueEvent& event, const Access& access, const Buffer& buffer) const;

  const CheckedCore& core_;
  std::array<std::vector<Row>, kSpaceCount> rows_;  // By address.
};

}  // namespace pemsim
