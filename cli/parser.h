// Declares commands and their options. Only parser.cc sees CLI11, which is slow to compile.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/finding.h"

namespace CLI {
class App;
}

namespace pemsim {

// The options of one command. Each fills a variable, which keeps its value if the option is not given.
// `type` stands for the value in the help, such as FILE.
class Parser {
 public:
  using Words = std::vector<std::string>;

  explicit Parser(CLI::App& command) : command_(command) {}

  void Flag(const std::string& name, bool& value, const std::string& help);
  void Text(const std::string& name, const std::string& type, std::string& value, const std::string& help);
  // Each use takes one value, so that it cannot swallow the program's name.
  void Repeatable(const std::string& name, const std::string& type, Words& values, const std::string& help);
  // The same, where a value may also be a list with commas.
  void List(const std::string& name, const std::string& type, Words& values, const std::string& help);
  void Integer(const std::string& name, int64_t least, std::optional<int64_t>& value,
               const std::string& help);
  void Real(const std::string& name, const std::string& type, std::optional<double>& value,
            const std::string& help);

  // `names` follows the enumeration, or is {false, true}.
  template <class Enum>
  void Choice(const std::string& name, std::span<const std::string_view> names, Enum& value,
              const std::string& help) {
    OneOf(name, names, [&value](size_t index) { value = static_cast<Enum>(index); }, help);
  }
  template <class Enum>
  void Choice(const std::string& name, std::span<const std::string_view> names, std::optional<Enum>& value,
              const std::string& help) {
    OneOf(name, names, [&value](size_t index) { value = static_cast<Enum>(index); }, help);
  }

  void RequiredOperand(const std::string& name, std::string& value, const std::string& help);
  void Operands(const std::string& name, Words& values, const std::string& help);
  // A program and its arguments, which end the options.
  void Program(Words& command);

 private:
  void OneOf(const std::string& name, std::span<const std::string_view> names,
             const std::function<void(size_t)>& choose, const std::string& help);

  CLI::App& command_;
};

// What a command does once its options are parsed. It throws UserError.
using Action = std::function<ExitStatus()>;

struct Subcommand {
  const char* name;
  const char* summary;
  // Declares the options. The action must keep their variables alive.
  Action (*declare)(Parser&);
  const char* examples = nullptr;  // Indented lines for its help.
};

struct Application {
  std::string name;
  std::string summary;
  std::string version;
  std::string footer;
  std::vector<Subcommand> commands;
};

// Runs the command that `argv` names, or prints the help or what is wrong.
ExitStatus Dispatch(const Application& application, std::span<char*> argv);

}  // namespace pemsim
