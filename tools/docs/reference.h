// The pages of docs/ that end in a section generated from the simulator's own tables.
#pragma once

#include <map>
#include <string>

namespace pemsim {

// By path from the repository's root: each page as it should be.
std::map<std::string, std::string> CurrentPages();

}  // namespace pemsim
