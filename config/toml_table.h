// A TOML document for the files that describe runs, read with messages that name the place and the cause.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pemsim {

struct TomlValue {
  enum class Kind : uint8_t { kScalar, kArray, kTable };

  Kind kind = Kind::kScalar;
  std::string name;   // Its key, within a table.
  std::string where;  // "file:line".
  std::string text;   // Of a scalar: a string's contents, or anything else as TOML.
  std::vector<TomlValue> children;
};

// Throws UserError if the file cannot be read, or is larger than a TOML file may be.
std::string ReadTomlText(const std::filesystem::path& path);

// Throws UserError for text that is not TOML.
TomlValue ReadToml(std::string_view text, const std::string& file_name);

// Keys match in any letter case, a number may be quoted, and one value may stand for a list of one. A value
// of the wrong kind throws UserError. The table must outlive this.
class TomlTable {
 public:
  explicit TomlTable(const TomlValue& table) : table_(&table) {}

  const std::string& where() const { return table_->where; }
  const std::vector<TomlValue>& entries() const { return table_->children; }

  std::optional<std::string> Text(std::string_view key);
  std::optional<double> Number(std::string_view key);
  std::optional<bool> Boolean(std::string_view key);
  std::vector<std::string> Texts(std::string_view key);
  std::optional<TomlTable> Table(std::string_view key);
  std::vector<TomlTable> Tables(std::string_view key);

  // Throws UserError for a key that has not been asked for, suggesting the nearest that has.
  void RefuseOthers() const;

 private:
  const TomlValue* Find(std::string_view key);

  const TomlValue* table_;
  std::set<std::string> asked_;
};

}  // namespace pemsim
