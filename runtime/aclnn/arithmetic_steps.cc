// The built-in steps that compute. A card runs a kernel for each, so the first use of one says that it is
// not timed here. Each library declares these for itself.
#include <algorithm>
#include <functional>
#include <mutex>
#include <set>

#include "runtime/aclnn/steps.h"

namespace l0op {
namespace {

using namespace pemsim::aclnn;  // NOLINT(google-build-using-namespace)

void NoteUntimed(const std::string& name) {
  static std::mutex mutex;
  static auto& noted = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  if (noted.insert(name).second)
    fmt::print(stderr, "pemsim: note: the host computes l0op::{}, so no profile has its time\n", name);
}

const aclTensor* Elementwise(const char* name, const aclTensor* self, const aclTensor* other,
                             const std::function<Number(Number, Number)>& combine, aclOpExecutor* executor) {
  return StepOrNull(name, self, [&](const aclTensor& tensor) {
    op::Shape shape;
    RequireArgument(Broadcast(tensor.view_shape, NotNull(other, "other").view_shape, shape),
                    "the shapes do not broadcast");
    const aclTensor* result = executor->AllocTensor(shape, tensor.type, tensor.view_format);
    executor->steps.emplace_back([=, left = BroadcastView(tensor, shape, *executor),
                                  right = BroadcastView(*other, shape, *executor),
                                  out = executor->Use(*result)](aclrtStream /*stream*/) {
      NoteUntimed(name);
      std::string values = left.Read();
      const std::string others = right.Read();
      for (int64_t i = 0, count = out.Numel(); i < count; ++i) {
        const Number value =
            combine(LoadElement(left.type, values.data(), i), LoadElement(right.type, others.data(), i));
        StoreElement(out.type, values.data(), i, value);
      }
      out.Write(values);
    });
    return result;
  });
}

const aclTensor* Reduced(const char* name, const aclTensor* x, const aclIntArray* dims, bool keeps_dims,
                         bool is_mean, aclOpExecutor* executor) {
  return StepOrNull(name, x, [&](const aclTensor& tensor) {
    const size_t rank = tensor.strides.size();
    std::vector<bool> is_reduced(rank, NotNull(dims, "dim").Size() == 0);
    for (const int64_t dim : *dims) is_reduced[AxisOf(dim, rank)] = true;
    // With the reduced axes last, each result comes from elements that follow one another.
    const aclTensor view = executor->Use(tensor);
    op::Shape shape;
    size_t front = 0;
    size_t back = rank;
    for (size_t axis = 0; axis < rank; ++axis) {
      const size_t place = is_reduced[axis] ? --back : front++;
      view.view_shape[place] = tensor.view_shape[axis];
      view.strides[place] = tensor.strides[axis];
      if (keeps_dims || !is_reduced[axis]) shape.AppendDim(is_reduced[axis] ? 1 : tensor.view_shape[axis]);
    }
    const aclTensor* result = executor->AllocTensor(shape, tensor.type, tensor.view_format);
    executor->steps.emplace_back([=, out = executor->Use(*result)](aclrtStream /*stream*/) {
      NoteUntimed(name);
      const std::string values = view.Read();
      std::vector<Number> sums(out.Numel());
      const int64_t terms = sums.empty() ? 0 : view.Numel() / out.Numel();
      for (int64_t i = 0; i < terms * std::ssize(sums); ++i)
        sums[i / terms] += LoadElement(view.type, values.data(), i);
      for (Number& sum : sums) sum /= is_mean ? terms : 1;
      out.Write(Encoded(out.type, sums));
    });
    return result;
  });
}

}  // namespace

#define ELEMENTWISE(Name, expression)                                                                \
  const aclTensor* Name(const aclTensor* self, const aclTensor* other, aclOpExecutor* executor) {    \
    return Elementwise(#Name, self, other, [](Number a, Number b) { return expression; }, executor); \
  }
ELEMENTWISE(Add, a + b)
ELEMENTWISE(Sub, a - b)
ELEMENTWISE(Mul, (a * b))
ELEMENTWISE(Div, a / b)
ELEMENTWISE(RealDiv, a / b)
#undef ELEMENTWISE

const aclTensor* Axpy(const aclTensor* self, const aclTensor* other, float alpha, aclOpExecutor* executor) {
  return Elementwise(__func__, self, other, [=](Number a, Number b) { return a + alpha * b; }, executor);
}

const aclTensor* Muls(const aclTensor* self, float alpha, aclOpExecutor* executor) {
  return Elementwise(__func__, self, self, [=](Number a, Number /*same*/) { return a * alpha; }, executor);
}

const aclTensor* ReduceSumOp(const aclTensor* x, const aclIntArray* axes, bool keep_dims,
                             aclOpExecutor* executor) {
  return Reduced(__func__, x, axes, keep_dims, false, executor);
}

const aclTensor* ReduceMean(const aclTensor* self, const aclIntArray* dim, bool keepDim,
                            aclOpExecutor* executor) {
  return Reduced(__func__, self, dim, keepDim, true, executor);
}

}  // namespace l0op
