#include "experiments/trials/output_scan.h"

#include <algorithm>

#include "profiler/views/terminal.h"
#include "support/text.h"

namespace pemsim {
namespace {

constexpr size_t kTailBytes = 4000;
constexpr size_t kTailLines = 12;
// A longer line is searched in parts, which overlap.
constexpr size_t kLongestLine = size_t{16} << 20;

}  // namespace

OutputScan::OutputScan(const std::string& expect, const std::string& reject) {
  if (!expect.empty()) expect_.emplace(expect);
  if (!reject.empty()) reject_.emplace(reject);
}

void OutputScan::Add(std::string_view piece) {
  tail_ += piece;
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kTailBytes));
  while (!piece.empty() && (expect_ || reject_)) {
    const size_t end = std::min(piece.find('\n'), piece.size());
    line_ += piece.substr(0, end);
    const bool is_whole = end < piece.size();
    piece.remove_prefix(end + (is_whole ? 1 : 0));
    if (!is_whole && line_.size() < kLongestLine) return;
    if (line_.ends_with('\r')) line_.pop_back();
    if (expect_ && expect_->FoundIn(line_)) expect_.reset();
    if (reject_ && reject_->FoundIn(line_)) {
      rejected_ = Printable(line_.substr(0, kTailBytes));
      reject_.reset();
    }
    line_.erase(0, is_whole ? line_.size() : line_.size() - kTailBytes);
  }
}

void OutputScan::EndLine() {
  if (!tail_.empty() && !tail_.ends_with('\n')) Add("\n");
}

std::string OutputScan::Tail() const {
  std::vector<std::string> lines;
  for (const std::string_view line : Split(Trimmed(tail_), '\n')) lines.push_back(Printable(line));
  lines.erase(lines.begin(), lines.end() - static_cast<ptrdiff_t>(std::min(lines.size(), kTailLines)));
  return Join(lines, "\n");
}

}  // namespace pemsim
