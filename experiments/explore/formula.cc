#include "experiments/explore/formula.h"

#include <fmt/core.h>
#include <muParser.h>

#include <cmath>
#include <map>

#include "support/user_error.h"

namespace pemsim {

double Evaluate(const std::string& formula, const std::function<double(const std::string&)>& value_of) {
  double result = 0;
  try {
    mu::Parser parser;
    parser.DefineNameChars((std::string(parser.ValidNameChars()) + ".").c_str());
    parser.SetExpr(formula);
    std::map<std::string, double> values;
    for (const auto& [name, unbound] : parser.GetUsedVar()) values[name] = value_of(name);
    for (auto& [name, value] : values) parser.DefineVar(name, &value);
    result = parser.Eval();
    // The parser would give the last of a list, so "1,5" would count as 5.
    if (parser.GetNumResults() > 1)
      throw mu::ParserError("a comma is neither an operator nor a decimal point");
  } catch (const mu::ParserError& error) {
    throw UserError(fmt::format("the formula \"{}\" cannot be read: {}", formula, error.GetMsg()));
  }
  if (!std::isfinite(result))
    throw UserError(fmt::format("the formula \"{}\" does not give a finite number", formula));
  return result;
}

}  // namespace pemsim
