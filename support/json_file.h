// Reads a JSON file as people save it: with or without a byte order mark, comments and trailing commas.
#pragma once

#include <boost/json/value.hpp>
#include <filesystem>

namespace pemsim {

// Throws UserError, naming the line.
boost::json::value ReadJsonFile(const std::filesystem::path& path);

}  // namespace pemsim
