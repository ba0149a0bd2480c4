// A table as a profiler or a spreadsheet saves it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace pemsim {

// Members throw UserError, naming the line.
class Csv {
 public:
  // Its header is the first row with a cell that ends in `mark`, in any letter case. That row also shows
  // whether commas, semicolons or tabs lie between cells. A file with no such row has no columns.
  Csv(std::filesystem::path path, std::string_view mark);

  // Both are empty if there is no such column.
  std::vector<std::string> Texts(std::string_view column) const;
  // None for a cell such as N/A. The decimal mark is the one with which the whole column can be read.
  std::vector<std::optional<double>> Numbers(std::string_view column) const;

  // "file:line".
  std::string Place(size_t row) const;

 private:
  struct Row {
    int64_t line;
    std::vector<std::string> cells;
  };

  std::filesystem::path path_;
  char separator_ = ',';
  std::vector<std::string> header_;  // In lower case.
  std::vector<Row> rows_;
};

}  // namespace pemsim
