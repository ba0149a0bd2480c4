#pragma once

#include <stdexcept>

namespace pemsim {

// Bad usage, config or source. The message is complete and is shown as it is.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace pemsim
