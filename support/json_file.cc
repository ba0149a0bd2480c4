#include "support/json_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parser.hpp>

#include "support/files.h"
#include "support/text.h"
#include "support/user_error.h"

namespace pemsim {

boost::json::value ReadJsonFile(const std::filesystem::path& path) {
  constexpr int64_t kLargest = int64_t{10} << 20;
  const std::string text = ValidUtf8(DecodedText(ReadFile(path, kLargest)));
  boost::json::parser parser({}, {.allow_comments = true, .allow_trailing_commas = true});
  boost::json::error_code error;
  const size_t consumed = parser.write(text, error);
  if (!error) return parser.release();
  const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, consumed), '\n');
  throw UserError(fmt::format("{}:{}: this is not JSON: {}", path.string(), line, error.message()));
}

}  // namespace pemsim
