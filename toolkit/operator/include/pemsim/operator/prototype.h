// graph/operator_reg.h: an operator's prototype for graphs. It is read and dropped, since OpDef says the
// same.
#pragma once

#include "host.h"

namespace pemsim::aclnn {
struct Prototype {
  Prototype Part() const;
};
}  // namespace pemsim::aclnn

#define REG_OP(Type) static_assert(sizeof(::pemsim::aclnn::Prototype()
#define OP_END_FACTORY_REG(Type) Part()) > 0);
#define INPUT(...) Part()
#define OPTIONAL_INPUT(...) Part()
#define DYNAMIC_INPUT(...) Part()
#define OUTPUT(...) Part()
#define DYNAMIC_OUTPUT(...) Part()
#define ATTR(...) Part()
#define REQUIRED_ATTR(...) Part()
#define DATATYPE(...) Part()
