// Configs and keys as text.
#pragma once

#include <string>
#include <string_view>

#include "config/config.h"

namespace pemsim {

// Every key, without comments.
std::string PlainToml(const Chip& chip);

// What a baseline knows its chip by. It is the same in every release, whatever keys are added.
std::string IdentityOf(const Chip& chip);

// Every key, under its description, unit, range and origin.
std::string CommentedToml(const Config& config);

// Explains a key, every key of that name, or a whole section. Throws UserError for an unknown name.
std::string Explain(const Config& config, std::string_view name);

// The keys on which two chips differ, as a table.
std::string Differences(const Chip& a, const Chip& b);

// The generated part of docs/config.md.
std::string KeyReferenceMarkdown();

}  // namespace pemsim
