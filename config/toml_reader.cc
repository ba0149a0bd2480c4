#include "config/toml_reader.h"

#include <fmt/core.h>

#include <map>
#include <sstream>

#define TOML_HEADER_ONLY 0
#define TOML_SHARED_LIB 1
#include <toml++/toml.h>

#include "config/toml_table.h"
#include "sim/finding.h"
#include "sim/text.h"

namespace pemsim {
namespace {

Setting ToSetting(std::string name, std::string where, const toml::node& node) {
  Setting setting{std::move(name), std::move(where)};
  if (const auto* integer = node.as_integer()) {
    setting.type = ValueType::kInteger;
    setting.value = static_cast<double>(integer->get());
    setting.text = std::to_string(integer->get());
  } else if (const auto* number = node.as_floating_point()) {
    setting.type = ValueType::kNumber;
    setting.value = number->get();
    setting.text = fmt::format("{:#}", number->get());
  } else if (const auto* boolean = node.as_boolean()) {
    setting.type = ValueType::kBoolean;
    setting.value = boolean->get() ? 1 : 0;
    setting.text = boolean->get() ? "true" : "false";
  } else if (const auto* string = node.as_string()) {
    setting.text = fmt::format("the text \"{}\"", string->get());
  } else {
    setting.text = node.is_array() ? "an array" : node.is_table() ? "a table" : "a date or time";
  }
  return setting;
}

void Flatten(const toml::table& table, const std::string& prefix, const std::string& file_name,
             std::multimap<uint32_t, Setting>& by_line) {
  for (const auto& [key, node] : table) {
    const std::string name = prefix + std::string(key.str());
    const uint32_t line = key.source().begin.line;
    if (node.is_table() && FindKey(name) == nullptr) {
      Flatten(*node.as_table(), name + ".", file_name, by_line);
    } else {
      by_line.emplace(line, ToSetting(name, fmt::format("{}:{}", file_name, line), node));
    }
  }
}

toml::table Parse(std::string_view bytes, const std::string& file_name) {
  constexpr size_t kLargest = size_t{16} << 20;
  if (bytes.size() > kLargest)
    throw UserError(
        fmt::format("{} is larger than the {} MiB that a TOML file may have", file_name, kLargest >> 20));
  // Comments may be in another encoding, such as GBK.
  const std::string text = ValidUtf8(DecodedText(bytes));
  if (text.find('\0') != std::string::npos) throw UserError(fmt::format("{} is not a text file", file_name));
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const std::vector<std::string_view> lines = Split(text, '\n');
    const size_t line = error.source().begin.line;
    throw UserError(fmt::format("{}:{}: not valid TOML: {}\n    {}", file_name, line, error.description(),
                                line >= 1 && line <= lines.size() ? Trimmed(lines[line - 1]) : ""));
  }
}

TomlValue ToValue(const toml::node& node, std::string name, const std::string& file_name) {
  TomlValue value{.name = std::move(name),
                  .where = fmt::format("{}:{}", file_name, node.source().begin.line)};
  if (const toml::table* table = node.as_table()) {
    value.kind = TomlValue::Kind::kTable;
    std::map<toml::source_position, TomlValue> in_order;
    for (const auto& [key, child] : *table)
      in_order.emplace(key.source().begin, ToValue(child, std::string(key.str()), file_name));
    for (auto& [position, child] : in_order) value.children.push_back(std::move(child));
  } else if (const toml::array* array = node.as_array()) {
    value.kind = TomlValue::Kind::kArray;
    for (const toml::node& child : *array) value.children.push_back(ToValue(child, "", file_name));
  } else {
    value.text = node.is_string() ? node.as_string()->get() : ToSetting("", "", node).text;
  }
  return value;
}

}  // namespace

TomlValue ReadToml(std::string_view text, const std::string& file_name) {
  return ToValue(Parse(text, file_name), "", file_name);
}

std::vector<Setting> ReadSettings(std::string_view text, const std::string& file_name) {
  std::multimap<uint32_t, Setting> by_line;
  Flatten(Parse(text, file_name), "", file_name, by_line);
  std::vector<Setting> settings;
  settings.reserve(by_line.size());
  for (auto& [line, setting] : by_line) settings.push_back(std::move(setting));
  return settings;
}

Setting ReadAssignment(std::string_view assignment) {
  const std::string where = fmt::format("-P {}", assignment);
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) throw UserError(where + ": expected SECTION.key=VALUE");
  const std::string name(Trimmed(assignment.substr(0, equals)));
  const std::string value(Trimmed(assignment.substr(equals + 1)));
  try {
    const toml::table parsed = toml::parse("value = " + value);
    return ToSetting(name, where, parsed.at("value"));
  } catch (const toml::parse_error&) {
    return ToSetting(name, where, toml::value<std::string>(value));
  }
}

}  // namespace pemsim
