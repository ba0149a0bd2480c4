// Takes what a trial's commands print, in memory that does not grow with it.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "profiler/collect/pattern.h"

namespace pemsim {

class OutputScan {
 public:
  // Patterns to look for in each line. Either may be empty.
  OutputScan(const std::string& expect, const std::string& reject);

  void Add(std::string_view piece);
  // Between commands, and after the last.
  void EndLine();

  bool lacks_expected() const { return expect_.has_value(); }
  const std::optional<std::string>& rejected() const { return rejected_; }
  // The last few lines, fit to print.
  std::string Tail() const;
  // So that the tail is that of the next command alone, until what it held is put back in front.
  std::string TakeTail() { return std::exchange(tail_, ""); }
  void PutBackTail(const std::string& earlier) { tail_.insert(0, earlier); }

 private:
  std::optional<Pattern> expect_;  // Each is dropped once it has been found.
  std::optional<Pattern> reject_;
  std::optional<std::string> rejected_;
  std::string line_;
  std::string tail_;
};

}  // namespace pemsim
