#include "toolkit/builtin/plan.h"

#include <fmt/core.h>

#include <cstring>
#include <map>
#include <mutex>

#include "pemsim/aclnn/layout_steps.h"
#include "pemsim/launch.h"
#include "support/files.h"
#include "support/text.h"
#include "toolkit/cache/cache.h"
#include "toolkit/driver/compiler.h"

namespace pemsim::builtin {
namespace {

using aclnn::Bracketed;
using aclnn::NotNull;

struct Binary {
  std::string symbol;
  std::string bundle;
};

// Kept on disk, and in this process for good.
const Binary& Compiled(const Kernel& kernel) {
  constexpr size_t kHashDigits = 8;
  static std::mutex mutex;
  static auto& binaries = *new std::map<std::string, Binary>;
  std::vector<std::string> arguments = kernel.defines;
  arguments.push_back(fmt::format("-DELEMENT={}", ElementTypeOf(kernel.type).kernel_type));
  const std::string symbol =
      ReplacedAll(kernel.name, "{}", Fingerprint(Join(arguments, " ")).substr(0, kHashDigits));
  const std::lock_guard lock(mutex);
  if (const auto known = binaries.find(symbol); known != binaries.end()) return known->second;

  const Installation installation = Installation::OfLibrary(reinterpret_cast<void*>(&Compiled));
  const TemporaryDirectory fallback;
  const auto build = [&](const std::filesystem::path& output) {
    arguments.insert(arguments.end(),
                     {"--device-only", "-g", "-DKERNEL=" + symbol,
                      installation.root / "share/pemsim/kernels" / kernel.source, "-o", output});
    Compile(installation, ParseCompileOptions(arguments));
  };
  std::string bundle =
      ReadFile(CachedFile(installation.root / symbol, "kernel", fallback.path(), build).path);
  return binaries[symbol] = {symbol, std::move(bundle)};
}

// The host's copies do not wait for a stream that a collective holds.
void AddSynchronization(aclOpExecutor& executor) {
  executor.steps.emplace_back([](aclrtStream stream) {
    aclnn::RequireSuccess(aclrtSynchronizeStream(stream), "wait for the stream");
  });
}

// 0 where the input is broadcast. Axes are counted from the last.
int64_t StrideOf(const aclTensor& input, size_t from_end) {
  const size_t rank = input.strides.size();
  return from_end >= rank || input.view_shape[rank - 1 - from_end] == 1 ? 0
                                                                        : input.strides[rank - 1 - from_end];
}

}  // namespace

aclnnStatus Plan(const char* function, uint64_t* workspace_size, aclOpExecutor** executor,
                 const std::function<void(aclOpExecutor&)>& describe) {
  return aclnn::Attempt(function, [&] {
    uint64_t& size = NotNull(workspace_size, "workspaceSize");
    NotNull(executor, "executor");
    UniqueExecutor made;
    describe(*made.get());
    size = made->GetWorkspaceSize();
    made.ReleaseTo(executor);
  });
}

void Require(bool holds, const std::string& message) {
  if (!holds) throw aclnn::Failure(ACLNN_ERR_PARAM_INVALID, message);
}

const aclTensor& Checked(const aclTensor* tensor, const std::string& name) {
  const op::Format format = NotNull(tensor, name).storage_format;
  Require(!op::IsPrivateFormat(format),
          fmt::format("{} is in the format {}, which is not supported", name, FormatName(format)));
  return *tensor;
}

op::DataType CommonType(Inputs inputs, const aclTensor& out, std::initializer_list<op::DataType> supported) {
  const auto name = [](op::DataType type) { return ElementTypeOf(type).name; };
  const op::DataType type = op::PromoteType(inputs[0]->type, inputs[1]->type);
  Require(op::CheckType(type, supported),
          fmt::format("{} with {} is not supported; the types are {}", name(inputs[0]->type),
                      name(inputs[1]->type), op::ToString(supported).GetString()));
  Require(op::IsRealNumberType(out.type) && op::CanCast(type, out.type),
          fmt::format("out is {}, which cannot hold {}", name(out.type), name(type)));
  return type;
}

void RequireShape(const aclTensor& out, const op::Shape& shape) {
  Require(out.view_shape == shape,
          fmt::format("out is {}, but the result is {}", Bracketed(out.view_shape), Bracketed(shape)));
}

const aclTensor* Converted(const aclTensor& tensor, op::DataType type, aclOpExecutor& executor) {
  AddSynchronization(executor);
  return &NotNull(l0op::ViewCopy(&tensor, executor.AllocTensor(tensor.view_shape, type), &executor),
                  "the copy");
}

Batch BatchOf(Inputs inputs, const op::Shape& shape, size_t inner) {
  Batch batch;
  for (size_t from_end = 0; from_end < shape.GetDimNum(); ++from_end) {
    const int64_t size = shape[shape.GetDimNum() - 1 - from_end];
    if (size == 1) continue;
    batch.count *= size;
    const std::array strides = {StrideOf(*inputs[0], from_end + inner),
                                StrideOf(*inputs[1], from_end + inner)};
    const int64_t last = batch.axes - 1;
    const auto runs_on = [&](int input) {
      return strides[input] == batch.strides[input][last] * batch.sizes[last];
    };
    if (last >= 0 && runs_on(0) && runs_on(1)) {
      batch.sizes[last] *= size;
      continue;
    }
    Require(batch.axes < Batch::kMostAxes,
            fmt::format("more than {} axes are not supported", Batch::kMostAxes));
    for (const int input : {0, 1}) batch.strides[input][batch.axes] = strides[input];
    batch.sizes[batch.axes++] = size;
  }
  return batch;
}

int64_t Cores(aclrtDevAttr kind) {
  int64_t cores = 0;
  aclnn::RequireSuccess(aclrtGetDeviceInfo(0, kind, &cores), "count the cores");
  return cores;
}

void AddLaunch(const Kernel& kernel, std::string arguments, Inputs inputs, const aclTensor& out,
               aclOpExecutor& executor) {
  const bool is_direct = out.IsContiguous() && out.type == kernel.type;
  const aclTensor* result = is_direct ? &out : executor.AllocTensor(out.view_shape, kernel.type);
  const std::array tensors = {executor.Use(*inputs[0]), executor.Use(*inputs[1]), executor.Use(*result)};
  executor.steps.emplace_back(
      [=, &binary = Compiled(kernel), bytes = std::move(arguments)](aclrtStream stream) mutable {
        const std::array addresses = {tensors[0].DeviceAddress(), tensors[1].DeviceAddress(),
                                      tensors[2].DeviceAddress()};
        std::memcpy(bytes.data(), static_cast<const void*>(addresses.data()), sizeof addresses);
        pemsimConfigureLaunch(kernel.blocks, stream);
        pemsimNameLaunch(kernel.operation);
        pemsimLaunchKernel(binary.bundle.data(), binary.symbol.c_str(), bytes.data(), bytes.size());
      });
  if (is_direct) return;
  AddSynchronization(executor);
  NotNull(l0op::ViewCopy(result, &out, &executor), "the copy");
}

}  // namespace pemsim::builtin
