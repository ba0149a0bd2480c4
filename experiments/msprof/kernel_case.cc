#include "experiments/msprof/kernel_case.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "isa/binary/bundle.h"
#include "isa/binary/image.h"
#include "sim/finding.h"
#include "support/files.h"
#include "support/json_file.h"
#include "support/text.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

constexpr int64_t kLargestParameter = 30LL << 30;
// The Ascend C library keeps this much at the front of a workspace for itself.
constexpr Bytes kSystemWorkspace(16 << 20);

[[noreturn]] void Reject(std::string_view key, std::string_view problem) {
  throw UserError(fmt::format("Json config error, param:[{}] {}.", key, problem));
}

const json::value& Field(const json::value& object, std::string_view key) {
  const json::value* value = object.is_object() ? object.as_object().if_contains(key) : nullptr;
  if (value == nullptr) Reject(key, "is not exist");
  return *value;
}

std::string Text(const json::value& object, std::string_view key) {
  const json::string* text = Field(object, key).if_string();
  if (text == nullptr || text->empty()) Reject(key, "must be a string that is not empty");
  return {text->begin(), text->end()};
}

// It will name a file.
std::string PlainName(const json::value& object, std::string_view key) {
  std::string name = Text(object, key);
  if (name.find_first_of(std::string_view("/\0", 2)) != std::string::npos || name == "..")
    Reject(key, "must be a name, not a path");
  return name;
}

int64_t Positive(const json::value& value, std::string_view key) {
  const int64_t* number = value.if_int64();
  if (number == nullptr || *number <= 0 || *number > kLargestParameter)
    Reject(key, fmt::format("must be a whole number from 1 to {}", kLargestParameter));
  return *number;
}

const json::array& List(const json::value& object, std::string_view key) {
  const json::array* list = Field(object, key).if_array();
  if (list == nullptr || list->empty()) Reject(key, "must be a list that is not empty");
  return *list;
}

Bytes TensorSize(const json::value& parameter) {
  static const std::map<std::string, int64_t> kSizes = {
      {"bool", 1},    {"int8", 1},     {"uint8", 1},  {"int16", 2},  {"uint16", 2},
      {"float16", 2}, {"bfloat16", 2}, {"int32", 4},  {"uint32", 4}, {"float32", 4},
      {"float", 4},   {"int64", 8},    {"uint64", 8}, {"float64", 8}};
  const auto type = kSizes.find(Text(parameter, "type"));
  if (type == kSizes.end())
    Reject("type", fmt::format("is {}, and not one such as float16 or int32", Text(parameter, "type")));
  int64_t size = type->second;
  for (const json::value& side : List(parameter, "shape")) {
    if (Positive(side, "shape") > kLargestParameter / size) Reject("shape", "gives more than 30 GB");
    size *= side.as_int64();
  }
  return Bytes(size);
}

CaseParameter Filled(Bytes size, const fs::path& file) {
  std::error_code error;
  const uintmax_t actual = fs::file_size(file, error);
  if (error) throw UserError(fmt::format("cannot read {}: {}", file.string(), error.message()));
  if (actual != static_cast<uintmax_t>(size.count()))
    throw UserError(
        fmt::format("{} has {} bytes, but the config gives it {}", file.string(), actual, size.count()));
  return {size, file};
}

CaseParameter ReadParameter(const json::value& parameter, const fs::path& outputs) {
  const std::string kind = Text(parameter, "param_type");
  const auto bytes = [&](std::string_view key) { return Bytes(Positive(Field(parameter, key), key)); };
  if (kind == "input") {
    const std::string file = Text(parameter, "data_path");
    return file == "null" ? CaseParameter() : Filled(TensorSize(parameter), file);
  }
  if (kind == "output") return {TensorSize(parameter), "", outputs / (PlainName(parameter, "name") + ".bin")};
  if (kind == "workspace")
    return {kSystemWorkspace +
            (Field(parameter, "user_workspace_size") == 0 ? Bytes() : bytes("user_workspace_size"))};
  if (kind == "tiling") return Filled(bytes("tiling_data_size"), Text(parameter, "tiling_data_path"));
  if (kind == "fftsAddr") return {bytes("data_size")};
  // To skip it, as the vendor does, would shift every later argument.
  Reject("param_type", fmt::format("is {}, and not input, output, workspace, tiling or fftsAddr", kind));
}

KernelEntry FindKernel(const json::value& config, const std::string& bundle) {
  const std::string path = Text(config, "kernel_path");
  std::vector<KernelEntry> kernels;
  try {
    kernels = ParseBundle(bundle).kernels;
  } catch (const UserError& error) {
    throw UserError(fmt::format("{}: {}; make it with pemsim cc --device-only", path, error.what()));
  }
  const std::string name = Text(config, "kernel_name");
  const json::value* key = config.as_object().if_contains("tiling_key");
  std::vector<std::string> wanted = {name, ReplacedAll(ReplacedAll(name, "_mix_aic", ""), "_mix_aiv", "")};
  if (key != nullptr && key->is_number()) {
    const std::optional<uint64_t> number = key->is_uint64()  ? key->as_uint64()
                                           : key->is_int64() ? std::optional<uint64_t>(key->as_int64())
                                                             : std::nullopt;
    if (number) wanted.insert(wanted.begin(), fmt::format("{}_{}", name, *number));
  }
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (const KernelEntry& kernel : kernels) names.push_back(DisplayName(kernel.symbol));
  for (const std::string& candidate : wanted) {
    for (size_t i = 0; i < kernels.size(); ++i) {
      if (kernels[i].symbol == candidate || names[i] == candidate) return kernels[i];
    }
  }
  Reject("kernel_name", fmt::format("is {}, but {} has only {}", name, path, Join(names, ", ")));
}

}  // namespace

KernelCase ReadKernelCase(const fs::path& path) {
  const json::value config = ReadJsonFile(path);
  const std::string mode = Text(config, "mode");
  if (mode != "ca" && mode != "onboard") Reject("mode", "must be ca or onboard");
  // The object knows its kernels' types, so this is only checked.
  const std::string magic = Text(config, "magic");
  if (magic != "RT_DEV_BINARY_MAGIC_ELF" && magic != "RT_DEV_BINARY_MAGIC_ELF_AIVEC" &&
      magic != "RT_DEV_BINARY_MAGIC_ELF_AICUBE")
    Reject("magic", "must be RT_DEV_BINARY_MAGIC_ELF, or that with _AIVEC or _AICUBE");
  const json::object& fields = config.as_object();
  if (fields.contains("device_id") && fields.at("device_id") != 0) Reject("device_id", "must be 0");
  KernelCase result{mode == "ca", ReadFile(Text(config, "kernel_path"))};
  result.symbol = FindKernel(config, result.bundle).symbol;
  if (fields.contains("blockdim")) result.blocks = Positive(fields.at("blockdim"), "blockdim");
  const json::array& cases = List(config, "test_cases");
  if (cases.size() != 1) Reject("test_cases", "must have exactly one element");
  const fs::path outputs =
      fields.contains("output_data_path") ? Text(config, "output_data_path") : "msopt_test_result";
  for (const json::value& parameter : List(cases[0], "param_desc"))
    result.parameters.push_back(ReadParameter(parameter, outputs / PlainName(cases[0], "case_name")));
  return result;
}

}  // namespace pemsim
