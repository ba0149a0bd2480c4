#include "config/toml_table.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <span>

#include "sim/finding.h"
#include "support/text.h"

namespace pemsim {
namespace {

using Kind = TomlValue::Kind;

[[noreturn]] void Refuse(const TomlValue& value, std::string_view key, std::string_view wanted) {
  const std::string found = value.kind == Kind::kScalar  ? fmt::format("\"{}\"", value.text)
                            : value.kind == Kind::kArray ? "a list"
                                                         : "a table";
  throw UserError(fmt::format("{}: {} must be {}, not {}", value.where, key, wanted, found));
}

std::span<const TomlValue> ItemsOf(const TomlValue* value) {
  if (value == nullptr) return {};
  return value->kind == Kind::kArray ? std::span(value->children) : std::span(value, 1);
}

}  // namespace

const TomlValue* TomlTable::Find(std::string_view key) {
  asked_.insert(Lowercase(key));
  const TomlValue* found = nullptr;
  for (const TomlValue& entry : entries()) {
    if (Lowercase(entry.name) != Lowercase(key)) continue;
    if (found != nullptr)
      throw UserError(fmt::format("{}: {} is given twice, also as {}", entry.where, entry.name, found->name));
    found = &entry;
  }
  return found;
}

std::optional<std::string> TomlTable::Text(std::string_view key) {
  const TomlValue* value = Find(key);
  if (value == nullptr) return std::nullopt;
  if (value->kind != Kind::kScalar) Refuse(*value, key, "text");
  return value->text;
}

std::optional<double> TomlTable::Number(std::string_view key) {
  const TomlValue* value = Find(key);
  if (value == nullptr) return std::nullopt;
  const std::string_view text = Trimmed(value->text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number))
    Refuse(*value, key, "a number");
  return number;
}

std::optional<bool> TomlTable::Boolean(std::string_view key) {
  const TomlValue* value = Find(key);
  if (value == nullptr) return std::nullopt;
  const std::string text = Lowercase(Trimmed(value->text));
  if (text != "true" && text != "1" && text != "false" && text != "0") Refuse(*value, key, "true or false");
  return text == "true" || text == "1";
}

std::vector<std::string> TomlTable::Texts(std::string_view key) {
  std::vector<std::string> texts;
  for (const TomlValue& item : ItemsOf(Find(key))) {
    if (item.kind != Kind::kScalar) Refuse(item, key, "a list of texts");
    texts.push_back(item.text);
  }
  return texts;
}

std::optional<TomlTable> TomlTable::Table(std::string_view key) {
  const TomlValue* value = Find(key);
  if (value == nullptr) return std::nullopt;
  if (value->kind != Kind::kTable) Refuse(*value, key, "a table");
  return TomlTable(*value);
}

std::vector<TomlTable> TomlTable::Tables(std::string_view key) {
  std::vector<TomlTable> tables;
  for (const TomlValue& item : ItemsOf(Find(key))) {
    if (item.kind != Kind::kTable) Refuse(item, key, fmt::format("tables, each under [[{}]]", key));
    tables.emplace_back(item);
  }
  return tables;
}

void TomlTable::RefuseOthers() const {
  for (const TomlValue& entry : entries()) {
    if (asked_.contains(Lowercase(entry.name))) continue;
    throw UserError(fmt::format(
        "{}: there is no key {} here{}", entry.where, entry.name,
        asked_.empty()
            ? ""
            : fmt::format("; did you mean {}?", Nearest(entry.name, {asked_.begin(), asked_.end()}))));
  }
}

}  // namespace pemsim
