#include "toolkit/operator/project/cmake_reader.h"

#include <algorithm>
#include <span>

#include "sim/files.h"
#include "sim/json_file.h"
#include "sim/text.h"

namespace pemsim {
namespace {

// Parentheses are words too, and a quoted word keeps its opening quote.
std::vector<std::string> WordsOf(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("#")) {
      length = text.find(text.starts_with("#[[") ? "]]" : "\n");
    } else if (text.starts_with('"')) {
      while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
      words.emplace_back(text.substr(0, length++));
    } else if (std::isspace(static_cast<unsigned char>(text[0])) == 0) {
      length = std::max<size_t>(text.find_first_of(" \t\r\n()#"), 1);
      words.emplace_back(text.substr(0, length));
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return words;
}

bool IsTrue(const std::string& value) {
  return std::ranges::count(std::array<std::string, 6>{"", "0", "off", "no", "false", "n"},
                            Lowercase(value)) == 0;
}

struct Block {
  bool runs;
  bool is_settled;  // No later branch may run.
};

}  // namespace

CMakeReader::CMakeReader(const std::filesystem::path& project)
    : variables_{
          {"CMAKE_SOURCE_DIR", project}, {"PROJECT_SOURCE_DIR", project}, {"BUILD_OPEN_PROJECT", "ON"}} {
  if (!std::filesystem::exists(project / "CMakePresets.json")) return;
  std::error_code error;
  const boost::json::value presets = ReadJsonFile(project / "CMakePresets.json");
  const boost::json::value* cache = presets.find_pointer("/configurePresets/0/cacheVariables", error);
  if (cache == nullptr || !cache->is_object()) return;
  for (const auto& [name, setting] : cache->get_object()) {
    const boost::json::value* value = setting.is_object() ? setting.find_pointer("/value", error) : &setting;
    if (value != nullptr && value->is_string()) variables_[name] = value->get_string();
  }
}

std::string CMakeReader::Variable(const std::string& name) const {
  return variables_.contains(name) ? variables_.at(name) : "";
}

void CMakeReader::Expand(const std::string& word, std::vector<std::string>& arguments) const {
  std::string text = word;
  for (size_t at = text.size(); at > 0 && (at = text.rfind("${", at - 1)) != std::string::npos;) {
    const size_t length = text.find('}', at) - at;
    if (length < text.size()) text.replace(at, length + 1, Variable(text.substr(at + 2, length - 2)));
  }
  if (word.starts_with('"')) return arguments.push_back(ReplacedAll(text.substr(1), "\\\"", "\""));
  for (const std::string_view part : Split(text, ';')) {
    if (!part.empty()) arguments.emplace_back(part);
  }
}

bool CMakeReader::Holds(const std::vector<std::string>& condition) const {
  for (const std::string_view joint : {"OR", "AND"}) {
    const auto at = std::ranges::find(condition, joint);
    if (at == condition.end()) continue;
    const bool left = Holds({condition.begin(), at});
    const bool right = Holds({at + 1, condition.end()});
    return joint == "OR" ? left || right : left && right;
  }
  if (condition.empty()) return false;
  if (condition[0] == "NOT") return !Holds({condition.begin() + 1, condition.end()});
  const auto value = [&](size_t i) {
    return variables_.contains(condition[i]) ? Variable(condition[i]) : condition[i];
  };
  if (condition.size() == 3) return condition[1] == "STREQUAL" && value(0) == value(2);
  if (condition.size() == 2) return condition[0] == "DEFINED" && variables_.contains(condition[1]);
  const bool is_constant =
      std::ranges::count(std::array<std::string, 4>{"1", "on", "yes", "true"}, Lowercase(condition[0])) > 0;
  return condition.size() == 1 && (is_constant || IsTrue(Variable(condition[0])));
}

void CMakeReader::Execute(CMakeCall call) {
  const std::vector<std::string>& arguments = call.arguments;
  if (call.name == "set" && !arguments.empty()) {
    const auto end = std::ranges::find_if(
        arguments, [](const std::string& word) { return word == "CACHE" || word == "PARENT_SCOPE"; });
    if (end > arguments.begin() && (end == arguments.end() || !variables_.contains(arguments[0])))
      variables_[arguments[0]] = Join({arguments.begin() + 1, end}, ";");
  } else if (call.name == "list" && arguments.size() > 2 && arguments[0] == "APPEND") {
    variables_[arguments[1]] += ";" + Join({arguments.begin() + 2, arguments.end()}, ";");
  }
  calls_.push_back(std::move(call));
}

void CMakeReader::Read(const std::filesystem::path& file) {
  variables_["CMAKE_CURRENT_SOURCE_DIR"] = variables_["CMAKE_CURRENT_LIST_DIR"] = file.parent_path();
  const std::vector<std::string> words = WordsOf(DecodedText(ReadFile(file)));
  std::vector<Block> blocks;
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i + 1] != "(") continue;
    CMakeCall call{Lowercase(words[i++]), {}, file.parent_path()};
    for (int depth = 1; ++i < words.size();) {
      depth += (words[i] == "(") - (words[i] == ")");
      if (depth == 0) break;
      if (words[i] != "(" && words[i] != ")") Expand(words[i], call.arguments);
    }
    if (call.name == "if" || call.name == "function" || call.name == "macro") {
      const bool runs = call.name == "if" && Holds(call.arguments);
      blocks.push_back({runs, runs});
    } else if ((call.name == "elseif" || call.name == "else") && !blocks.empty()) {
      blocks.back().runs = !blocks.back().is_settled && (call.name == "else" || Holds(call.arguments));
      blocks.back().is_settled |= blocks.back().runs;
    } else if ((call.name == "endif" || call.name == "endfunction" || call.name == "endmacro") &&
               !blocks.empty()) {
      blocks.pop_back();
    } else if (std::ranges::all_of(blocks, &Block::runs)) {
      Execute(std::move(call));
    }
  }
}

}  // namespace pemsim
