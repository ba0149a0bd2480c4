// A thin layer over an SQLite database in memory. Errors throw UserError.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace pemsim {

using SqlValue = std::variant<int64_t, std::string, double>;

class Database {
 public:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Database();
  // From the bytes of a database file.
  explicit Database(std::string_view image);

  std::string Image() const;
  bool HasTable(std::string_view name) const;

  void Execute(const std::string& sql) const;
  Statement Prepare(const std::string& sql) const;
  // Runs a statement that returns no rows.
  void Execute(const Statement& statement, const std::vector<SqlValue>& values) const;
  // Fetches the next row; false when there is none.
  bool Next(const Statement& statement, std::vector<SqlValue>& row) const;
  static std::vector<std::string> ColumnNames(const Statement& statement);

 private:
  void Check(int status) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace pemsim
