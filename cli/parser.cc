#include "cli/parser.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "support/text.h"

namespace pemsim {

void Parser::Flag(const std::string& name, bool& value, const std::string& help) {
  command_.add_flag(name, value, help);
}

void Parser::Text(const std::string& name, const std::string& type, std::string& value,
                  const std::string& help) {
  command_.add_option(name, value, help)->type_name(type);
}

void Parser::Repeatable(const std::string& name, const std::string& type, Words& values,
                        const std::string& help) {
  command_.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void Parser::List(const std::string& name, const std::string& type, Words& values, const std::string& help) {
  command_.add_option(name, values, help)->type_name(type)->allow_extra_args(false)->delimiter(',');
}

void Parser::Integer(const std::string& name, int64_t least, std::optional<int64_t>& value,
                     const std::string& help) {
  const auto on_word = [name, least, &value](const std::string& word) {
    value = ParseWhole(word);
    if (!value || *value < least) {
      throw CLI::ValidationError(
          name, fmt::format("{} is not a whole number from {} up, such as 4000 or 4e3", word, least));
    }
  };
  command_.add_option_function<std::string>(name, on_word, help)->type_name("N");
}

void Parser::Real(const std::string& name, const std::string& type, std::optional<double>& value,
                  const std::string& help) {
  command_.add_option_function<double>(
              name, [&value](double given) { value = given; }, help)
      ->type_name(type);
}

void Parser::OneOf(const std::string& name, std::span<const std::string_view> names,
                   const std::function<void(size_t)>& choose, const std::string& help) {
  const Words words(names.begin(), names.end());
  const auto on_word = [words, choose](const std::string& word) {
    choose(std::ranges::find(words, word) - words.begin());
  };
  command_.add_option_function<std::string>(name, on_word, help)
      ->type_name(CLI::detail::join(words, "|"))
      ->check(CLI::IsMember(words).description(""));
}

void Parser::RequiredOperand(const std::string& name, std::string& value, const std::string& help) {
  command_.add_option(name, value, help)->required();
}

void Parser::Operands(const std::string& name, Words& values, const std::string& help) {
  command_.add_option(name, values, help);
}

void Parser::Program(Words& command) {
  Operands("PROGRAM", command, "The program and its arguments; options come before it");
  command_.positionals_at_end();
}

ExitStatus Dispatch(const Application& application, std::span<char*> argv) {
  CLI::App app(application.summary, application.name);
  app.set_version_flag("--version", application.version);
  app.footer(application.footer);
  app.require_subcommand(0, 1);
  std::vector<std::pair<const CLI::App*, Action>> actions;
  for (const Subcommand& command : application.commands) {
    CLI::App* subcommand = app.add_subcommand(command.name, command.summary);
    if (command.examples != nullptr) subcommand->footer(std::string("Examples:\n") + command.examples);
    Parser parser(*subcommand);
    actions.emplace_back(subcommand, command.declare(parser));
  }
  try {
    app.parse(static_cast<int>(argv.size()), argv.data());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::kSuccess : ExitStatus::kBadUsage;
  }
  for (const auto& [subcommand, action] : actions) {
    if (*subcommand) return action();
  }
  fmt::print(stderr, "{}", app.help());
  return ExitStatus::kBadUsage;
}

}  // namespace pemsim
