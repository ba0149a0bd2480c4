// Where an export goes: nowhere if the name is empty, standard output for "-", or a file.
#pragma once

#include <functional>
#include <string>

namespace pemsim {

// Both throw UserError. Check first, so that a long run is not wasted.
void CheckDestination(const std::string& name);
void WriteTo(const std::string& name, const std::function<std::string()>& make);

// For an element's text or an attribute's value, in XML or HTML.
std::string MarkupEscaped(std::string_view text);

}  // namespace pemsim
