// Arithmetic that a user typed, such as a chip's cost.
#pragma once

#include <functional>
#include <string>

namespace pemsim {

// It has numbers, names, + - * / ^, brackets, sqrt() and log2(). `value_of` gives each name's value. Both
// throw UserError.
double Evaluate(const std::string& formula, const std::function<double(const std::string&)>& value_of);

}  // namespace pemsim
