// OpDef: an operator's inputs, outputs and attributes, and the types that they may have together.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "attribute.h"
#include "contexts.h"

namespace pemsim::aclnn {

// An operator's host functions, from its OpDef or from the IMPL_OP macros.
struct HostFunctions {
  std::function<ge::graphStatus(gert::TilingContext*)> tiling;
  std::function<ge::graphStatus(gert::TilingParseContext*)> parse;
  std::function<std::shared_ptr<void>()> make_compile_info;
  std::function<ge::graphStatus(gert::InferShapeContext*)> infer_shape;
  std::function<ge::graphStatus(gert::InferDataTypeContext*)> infer_type;
  std::vector<int32_t> read_inputs;  // Those whose values the host reads.
  std::vector<std::pair<AttributeType, AttributeValue>> private_attributes;
};

template <class Definitions>
auto& DefinitionNamed(Definitions& definitions, const char* name) {
  for (auto& definition : definitions) {
    if (definition.name == name) return definition;
  }
  return definitions.emplace_back(name);
}

// The setters of what nothing here reads.
template <class Self>
struct UnreadSettings {  // NOLINT(bugprone-crtp-constructor-accessibility)
#define PEMSIM_SETTING(Name, reason)              \
  template <class... Arguments>                   \
  Self& Name(const Arguments&... /*arguments*/) { \
    return static_cast<Self&>(*this);             \
  }
#include "pemsim/no_effect.def"
};

}  // namespace pemsim::aclnn

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT };
enum class DependScope : uint32_t { ALL, TILING };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType : uint32_t {
  UINT64,
  INT64,
  UINT32,
  INT32,
  UINT16,
  INT16,
  UINT8,
  INT8,
  FLOAT32,
  FLOAT16
};
enum HcclServerType : uint32_t { AICPU, AICORE, CCU };

struct ScalarVar {
  template <class Number>
  ScalarVar(ScalarType type, Number number) : scalar_type(type), value(number) {}

  ScalarType scalar_type;
  long double value;
};

struct OpParamDef : pemsim::aclnn::UnreadSettings<OpParamDef> {
  // What a generated call takes for it, unless it is a list.
  enum class Passed : uint8_t { kTensor, kScalar, kScalarList, kValues };

  explicit OpParamDef(const char* given) : name(given) {}

  OpParamDef& ParamType(Option value) { return Set(option, value); }
  OpParamDef& DataType(const std::vector<ge::DataType>& values) { return Set(types, values); }
  OpParamDef& DataTypeList(const std::vector<ge::DataType>& values) {
    return Set(any_type, true).Set(types, values);
  }
  OpParamDef& Format(const std::vector<ge::Format>& values) { return Set(formats, values); }
  OpParamDef& FormatList(const std::vector<ge::Format>& values) {
    return Set(any_format, true).Set(formats, values);
  }
  OpParamDef& Scalar() { return Set(passed, Passed::kScalar); }
  OpParamDef& ScalarList() { return Set(passed, Passed::kScalarList); }
  OpParamDef& ValueDepend(Option value, DependScope /*scope*/ = DependScope::ALL) {
    return value == IGNORE ? *this : Set(passed, Passed::kValues);
  }
  OpParamDef& To(ge::DataType type) { return Set(to_type, type); }
  OpParamDef& To(const char* input) { return Set(to_input, input); }
  OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL) {
    if (what == FollowType::ALL || what == FollowType::DTYPE) type_from = input;
    if (what == FollowType::ALL || what == FollowType::SHAPE) shape_from = input;
    return *this;
  }
  OpParamDef& IgnoreContiguous() { return Set(takes_views, true); }
  OpParamDef& Version(uint32_t value) { return Set(version, value); }
  OpParamDef& OutputShapeDependOnCompute() { return Set(shape_is_computed, true); }
  OpParamDef& InitValue(uint64_t value) { return InitValue({ScalarType::UINT8, value}); }
  OpParamDef& InitValue(const ScalarVar& value) { return InitValue(std::vector(1, value)); }
  OpParamDef& InitValue(const std::vector<ScalarVar>& values) { return Set(initial_values, values); }
  OpParamDef& AutoContiguous() { return Set(takes_views, false); }
  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*formats*/) { return *this; }
  OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>& /*types*/) { return *this; }
  OpParamDef& FormatForBinQuery(const std::vector<ge::Format>& /*formats*/) { return *this; }

  template <class Field, class Value>
  OpParamDef& Set(Field& field, const Value& value) {
    field = value;
    return *this;
  }

  std::string name;
  Option option = REQUIRED;
  Passed passed = Passed::kTensor;
  // One for each of the operator's combinations; or, with `any_`, each goes with every combination.
  std::vector<ge::DataType> types;
  std::vector<ge::Format> formats;
  bool any_type = false, any_format = false;
  std::string type_from, shape_from, to_input;
  std::optional<ge::DataType> to_type;
  std::vector<ScalarVar> initial_values;
  uint32_t version = 0;
  bool takes_views = false, shape_is_computed = false;
};

struct OpAttrDef : pemsim::aclnn::UnreadSettings<OpAttrDef> {
  using Type = pemsim::aclnn::AttributeType;
  using Value = pemsim::aclnn::AttributeValue;

  explicit OpAttrDef(const char* given) : name(given) {}

  OpAttrDef& AttrType(Option option) {
    required = option != OPTIONAL;
    return *this;
  }
  OpAttrDef& Version(uint32_t value) {
    version = value;
    return *this;
  }
  OpAttrDef& Int() { return Is(Type::kInt); }
  OpAttrDef& Float() { return Is(Type::kFloat); }
  OpAttrDef& Bool() { return Is(Type::kBool); }
  OpAttrDef& String() { return Is(Type::kString); }
  OpAttrDef& ListInt() { return Is(Type::kListInt); }
  OpAttrDef& ListFloat() { return Is(Type::kListFloat); }
  OpAttrDef& ListBool() { return Is(Type::kListBool); }
  OpAttrDef& ListListInt() { return Is(Type::kListListInt); }
  OpAttrDef& Int(int64_t value) { return Is(Type::kInt, Value::List(std::vector(1, value))); }
  OpAttrDef& Float(float value) { return Is(Type::kFloat, Value::List(std::vector(1, value))); }
  OpAttrDef& Bool(bool value) { return Is(Type::kBool, Value::List(std::vector(1, value))); }
  OpAttrDef& String(const char* value) { return Is(Type::kString, Value{{}, value == nullptr ? "" : value}); }
  OpAttrDef& ListInt(const std::vector<int64_t>& value) { return Is(Type::kListInt, Value::List(value)); }
  OpAttrDef& ListFloat(const std::vector<float>& value) { return Is(Type::kListFloat, Value::List(value)); }
  OpAttrDef& ListBool(const std::vector<bool>& value) { return Is(Type::kListBool, Value::List(value)); }
  OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& value) {
    return Is(Type::kListListInt, Value{{}, {}, value});
  }
  ge::AscendString GetName() const { return name.c_str(); }
  bool IsRequired() const { return required; }

  OpAttrDef& Is(Type declared, std::optional<Value> value = std::nullopt) {
    type = declared;
    default_value = std::move(value);
    return *this;
  }

  std::string name;
  Type type = Type::kInt;
  std::optional<Value> default_value;
  uint32_t version = 0;
  bool required = true;
};

// What differs for one chip.
struct OpAICoreConfig : pemsim::aclnn::UnreadSettings<OpAICoreConfig> {
  OpAICoreConfig() = default;
  explicit OpAICoreConfig(const char* /*soc*/) {}

  OpParamDef& Input(const char* name) { return pemsim::aclnn::DefinitionNamed(inputs, name); }
  OpParamDef& Output(const char* name) { return pemsim::aclnn::DefinitionNamed(outputs, name); }
  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) {
    settings[key] = value;
    return *this;
  }

  std::deque<OpParamDef> inputs, outputs;
  std::map<std::string, std::string> settings;
};

struct OpAICoreDef : pemsim::aclnn::UnreadSettings<OpAICoreDef> {
  std::nullptr_t GetCheckSupport() const { return nullptr; }
  OpAICoreDef& SetTiling(ge::graphStatus (*function)(gert::TilingContext*)) {
    functions.tiling = function;
    return *this;
  }
  OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {}) {
    configs[soc] = config;
    return *this;
  }
  OpAICoreDef& LaunchWithZeroEleOutputTensors(bool launches) {
    launches_when_empty = launches;
    return *this;
  }

  pemsim::aclnn::HostFunctions functions;
  std::map<std::string, OpAICoreConfig> configs;
  bool launches_when_empty = false;
};

// An operator's settings for the AI CPU, the host's CPU and communication.
struct OtherEngineDef : pemsim::aclnn::UnreadSettings<OtherEngineDef> {
  OtherEngineDef& HcclGroup(const std::vector<const char*>& /*groups*/) { return *this; }
  OtherEngineDef& HcclGroup(const char* /*group*/) { return *this; }
  OtherEngineDef& ExtendCfgInfo(const char* /*key*/, const char* /*value*/) { return *this; }
};

class OpDef : public pemsim::aclnn::UnreadSettings<OpDef> {
 public:
  // Apart, so that the names do not hide anything in a user's constructor.
  struct Contents {
    std::string type;
    std::deque<OpParamDef> inputs, outputs;
    std::deque<OpAttrDef> attributes;
    OpAICoreDef core;
    OtherEngineDef other_engines;
    bool strict_formats = false;
  };

  explicit OpDef(const char* type) : pemsim_contents{.type = type} {}

  OpParamDef& Input(const char* name) { return pemsim::aclnn::DefinitionNamed(pemsim_contents.inputs, name); }
  OpParamDef& Output(const char* name) {
    return pemsim::aclnn::DefinitionNamed(pemsim_contents.outputs, name);
  }
  OpAttrDef& Attr(const char* name) {
    return pemsim::aclnn::DefinitionNamed(pemsim_contents.attributes, name);
  }
  OpAICoreDef& AICore() { return pemsim_contents.core; }
  OtherEngineDef& AICPU() { return pemsim_contents.other_engines; }
  OtherEngineDef& HostCPU() { return pemsim_contents.other_engines; }
  OtherEngineDef& MC2() { return pemsim_contents.other_engines; }

  OpDef& SetInferShape(ge::graphStatus (*function)(gert::InferShapeContext*)) {
    AICore().functions.infer_shape = function;
    return *this;
  }
  OpDef& SetInferDataType(ge::graphStatus (*function)(gert::InferDataTypeContext*)) {
    AICore().functions.infer_type = function;
    return *this;
  }
  OpDef& FormatMatchMode(FormatCheckOption option) {
    pemsim_contents.strict_formats = option == FormatCheckOption::STRICT;
    return *this;
  }

  Contents pemsim_contents;
};

}  // namespace ops
