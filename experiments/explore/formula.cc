#include "experiments/explore/formula.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "sim/finding.h"
#include "support/text.h"

namespace pemsim {
namespace {

struct Evaluator {
  const std::string& formula;
  const std::function<double(const std::string&)>& value_of;
  std::string_view rest = formula;
  int depth = 0;

  [[noreturn]] void Expected(std::string_view what) const {
    throw UserError(fmt::format("the formula \"{}\" needs {} {}", formula, what,
                                rest.empty() ? "at its end" : fmt::format("before \"{}\"", rest)));
  }

  bool Take(char c) {
    rest = Trimmed(rest);
    if (!rest.starts_with(c)) return false;
    rest.remove_prefix(1);
    return true;
  }

  double Sum() {
    double value = Product();
    for (bool adds = Take('+'); adds || Take('-'); adds = Take('+')) value += adds ? Product() : -Product();
    return value;
  }

  double Product() {
    double value = Power();
    for (bool times = Take('*'); times || Take('/'); times = Take('*'))
      value = times ? value * Power() : value / Power();
    return value;
  }

  double Power() {
    constexpr int kDeepest = 200;
    if (++depth > kDeepest) Expected("less nesting");
    double value = Take('-') ? -Power() : Atom();
    if (Take('^')) value = std::pow(value, Power());
    --depth;
    return value;
  }

  double Bracketed() {
    const double value = Sum();
    if (!Take(')')) Expected("a )");
    return value;
  }

  double Atom() {
    if (Take('(')) return Bracketed();
    if (rest.empty() || (std::isalpha(static_cast<unsigned char>(rest[0])) == 0 && rest[0] != '_')) {
      double number = 0;
      const auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
      if (error != std::errc()) Expected("a number or a name");
      rest.remove_prefix(end - rest.begin());
      return number;
    }
    std::string name;
    for (; !rest.empty() &&
           (std::isalnum(static_cast<unsigned char>(rest[0])) != 0 || rest[0] == '_' || rest[0] == '.');
         rest.remove_prefix(1))
      name += rest[0];
    if (name == "sqrt" && Take('(')) return std::sqrt(Bracketed());
    if (name == "log2" && Take('(')) return std::log2(Bracketed());
    return value_of(name);
  }
};

}  // namespace

double Evaluate(const std::string& formula, const std::function<double(const std::string&)>& value_of) {
  Evaluator evaluator{formula, value_of};
  const double value = evaluator.Sum();
  if (!evaluator.rest.empty()) evaluator.Expected("an operator");
  if (!std::isfinite(value))
    throw UserError(fmt::format("the formula \"{}\" does not give a finite number", formula));
  return value;
}

}  // namespace pemsim
