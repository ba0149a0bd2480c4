// The vendor's knowledge base of tuned tilings, as the operator libraries declare it. Here it is always
// empty, as it is on a machine that has not been tuned, so each tiling function works its own answer out.
#include <functional>
#include <memory>

#include "pemsim/aclnn/values.h"
#include "pemsim/operator/contexts.h"

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter)
namespace tuningtiling {

class TuningTilingDef;

using MakeKey = std::function<bool(const gert::TilingContext*, std::shared_ptr<void>&, size_t&)>;
using PrintKey = std::function<bool(const std::shared_ptr<void>&, size_t, ge::AscendString&)>;
using ParseKey = std::function<bool(std::shared_ptr<void>&, size_t&, const ge::AscendString&)>;

struct TuningTilingClassFactory {
  static void RegisterTilingData(const ge::AscendString&, std::shared_ptr<TuningTilingDef> (*)());
};
void TuningTilingClassFactory::RegisterTilingData(const ge::AscendString&,
                                                  std::shared_ptr<TuningTilingDef> (*)()) {}

#define KEY_REGISTRY(Name)                                           \
  struct Name {                                                      \
    Name(const ge::AscendString&, const MakeKey&);                   \
    Name(const ge::AscendString&, const PrintKey&, const ParseKey&); \
  };                                                                 \
  Name::Name(const ge::AscendString&, const MakeKey&) {}             \
  Name::Name(const ge::AscendString&, const PrintKey&, const ParseKey&) {}
KEY_REGISTRY(OpBankKeyFuncRegistry)
KEY_REGISTRY(OpBankKeyFuncRegistryV2)
#undef KEY_REGISTRY

}  // namespace tuningtiling

namespace RuntimeKb {

uint32_t QueryBank(const void*, size_t, const std::string&, const std::string&, uint32_t,
                   std::shared_ptr<tuningtiling::TuningTilingDef>&) {
  return ge::GRAPH_FAILED;
}

}  // namespace RuntimeKb

namespace optiling {

enum class QbmmType;
struct QuantBatchMatmulRunParas;

bool TilingPrepareForOpCache(gert::TilingContext*) { return true; }
bool TilingPrepareForOpCache(gert::TilingParseContext*) { return true; }
// Whether the shape is in a list of tuned ones.
bool CheckSupportConditionQbmm(QbmmType, QuantBatchMatmulRunParas&, uint64_t, bool) { return false; }

}  // namespace optiling

namespace l0op {

// Whether MatMulV3 is to run, rather than an earlier operator whose kernel is unpublished.
bool MmCheckHitV3Shape(const aclTensor*, const aclTensor*, const aclTensor*, bool, bool, ge::Format, bool) {
  return true;
}
bool BmmCheckHitV3Shape(const aclTensor*, const aclTensor*, const aclTensor*, bool, bool, ge::Format,
                        ge::Format, bool) {
  return true;
}

}  // namespace l0op
// NOLINTEND(readability-identifier-naming,readability-named-parameter)
