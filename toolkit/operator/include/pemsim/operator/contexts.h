// What tiling and inference functions are called with.
#pragma once

#include "node.h"
#include "platform_info.h"

namespace gert {

// `index` counts the tensors that are present; `declared` counts the inputs of the definition.
class ExtendedKernelContext {
 public:
  explicit ExtendedKernelContext(ComputeNodeInfo& node) : node_(&node) {}

  const Tensor* GetInputTensor(size_t index) const { return node_->inputs.At(index); }
  const Tensor* GetOptionalInputTensor(size_t declared) const { return node_->inputs.Member(declared, 0); }
  const Tensor* GetRequiredInputTensor(size_t declared) const { return node_->inputs.Member(declared, 0); }
  const Tensor* GetDynamicInputTensor(size_t declared, size_t member) const {
    return node_->inputs.Member(declared, member);
  }

  const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return GetInputTensor(index); }
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return node_->outputs.AtPlace(index); }
  const CompileTimeTensorDesc* GetOptionalInputDesc(size_t declared) const {
    return GetOptionalInputTensor(declared);
  }
  const CompileTimeTensorDesc* GetRequiredInputDesc(size_t declared) const {
    return GetRequiredInputTensor(declared);
  }
  const CompileTimeTensorDesc* GetDynamicInputDesc(size_t declared, size_t member) const {
    return GetDynamicInputTensor(declared, member);
  }

  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t declared) const {
    return node_->inputs.Anchor(declared);
  }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t declared) const {
    return node_->outputs.Anchor(declared);
  }
  size_t GetComputeNodeInputNum() const { return node_->GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return node_->GetOutputsNum(); }
  const RuntimeAttrs* GetAttrs() const { return node_->GetAttrs(); }
  const char* GetNodeType() const { return node_->GetNodeType(); }
  const char* GetNodeName() const { return node_->GetNodeName(); }
  const ComputeNodeInfo* GetComputeNodeInfo() const { return node_; }

 protected:
  Tensor* Output(size_t index) { return const_cast<Tensor*>(node_->outputs.AtPlace(index)); }

 private:
  ComputeNodeInfo* node_;
};

class InferShapeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  const Shape* GetInputShape(size_t index) const { return Of(GetInputTensor(index)); }
  const Shape* GetOptionalInputShape(size_t declared) const { return Of(GetOptionalInputTensor(declared)); }
  const Shape* GetRequiredInputShape(size_t declared) const { return Of(GetRequiredInputTensor(declared)); }
  const Shape* GetDynamicInputShape(size_t declared, size_t member) const {
    return Of(GetDynamicInputTensor(declared, member));
  }
  Shape* GetOutputShape(size_t index) { return const_cast<Shape*>(Of(Output(index))); }

 private:
  static const Shape* Of(const Tensor* tensor) {
    return tensor == nullptr ? nullptr : &tensor->GetOriginShape();
  }
};

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ge::DataType GetInputDataType(size_t index) const { return Of(GetInputDesc(index)); }
  ge::DataType GetOptionalInputDataType(size_t declared) const { return Of(GetOptionalInputDesc(declared)); }
  ge::DataType GetRequiredInputDataType(size_t declared) const { return Of(GetRequiredInputDesc(declared)); }
  ge::DataType GetDynamicInputDataType(size_t declared, size_t member) const {
    return Of(GetDynamicInputDesc(declared, member));
  }
  ge::DataType GetOutputDataType(size_t index) const { return Of(GetOutputDesc(index)); }
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
    if (Output(index) == nullptr) return ge::GRAPH_PARAM_INVALID;
    Output(index)->type = type;
    return ge::GRAPH_SUCCESS;
  }

 private:
  static ge::DataType Of(const CompileTimeTensorDesc* tensor) {
    return tensor == nullptr ? ge::DT_UNDEFINED : tensor->type;
  }
};

// Only graphs infer ranges, so functions that take this are compiled and never called.
class InferShapeRangeContext : public ExtendedKernelContext {
 public:
  const Range<Shape>* GetInputShapeRange(size_t index) const;
  const Range<Shape>* GetOptionalInputShapeRange(size_t declared) const;
  const Range<Shape>* GetRequiredInputShapeRange(size_t declared) const;
  const Range<Shape>* GetDynamicInputShapeRange(size_t declared, size_t member) const;
  const Range<Tensor>* GetInputTensorRange(size_t index) const;
  Range<Shape>* GetOutputShapeRange(size_t index);
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  TilingParseContext(ComputeNodeInfo& node, fe::PlatFormInfos& platform, void* compile_info)
      : ExtendedKernelContext(node), platform_(&platform), compile_info_(compile_info) {}

  fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }
  const char* GetCompiledJson() const { return "{}"; }
  template <class T>
  T* GetCompiledInfo() const {
    return static_cast<T*>(compile_info_);
  }

 private:
  fe::PlatFormInfos* platform_;
  void* compile_info_;
};

class TilingData {
 public:
  size_t GetCapacity() const { return kCapacity; }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }
  void* GetData() { return bytes_.data(); }
  const void* GetData() const { return bytes_.data(); }

  void* Expand(size_t size) {
    if (size_ > kCapacity || size > kCapacity - size_) return nullptr;
    size_ += size;
    return bytes_.data() + size_ - size;
  }
  template <class T>
  ge::graphStatus Append(const T* data, size_t count) {
    void* room = Expand(count * sizeof(T));
    if (room == nullptr) return ge::GRAPH_FAILED;
    std::memcpy(room, data, count * sizeof(T));
    return ge::GRAPH_SUCCESS;
  }
  template <class T>
  ge::graphStatus Append(const T& data) {
    return Append(&data, 1);
  }
  template <class T>
  TilingData& operator<<(const T& data) {
    Append(data);
    return *this;
  }

 private:
  static constexpr size_t kCapacity = size_t{128} << 10;

  std::vector<char> bytes_ = std::vector<char>(kCapacity);
  size_t size_ = 0;
};

struct Stride : Shape {
  int64_t GetStride(size_t dim) const { return GetDim(dim); }
};

class TilingContext : public TilingParseContext {
 public:
  using TilingParseContext::TilingParseContext;

  const StorageShape* GetInputShape(size_t index) const { return Of(GetInputTensor(index)); }
  const StorageShape* GetOptionalInputShape(size_t declared) const {
    return Of(GetOptionalInputTensor(declared));
  }
  const StorageShape* GetRequiredInputShape(size_t declared) const {
    return Of(GetRequiredInputTensor(declared));
  }
  const StorageShape* GetDynamicInputShape(size_t declared, size_t member) const {
    return Of(GetDynamicInputTensor(declared, member));
  }
  const StorageShape* GetOutputShape(size_t index) const {
    return Of(GetComputeNodeInfo()->outputs.AtPlace(index));
  }

  template <class T = void>
  const T* GetCompileInfo() const {
    return GetCompiledInfo<T>();
  }
  int32_t GetDeterministic() const { return 0; }
  int32_t GetDeterministicLevel() const { return 0; }
  // A kernel always gets contiguous tensors.
  bool InputIsView(size_t /*index*/) const { return false; }
  const Stride* GetInputStride(size_t /*index*/) const { return nullptr; }

  TilingData* GetRawTilingData() { return &data_; }
  template <class T>
  T* GetTilingData() {
    if (sizeof(T) > data_.GetCapacity()) return nullptr;
    data_.SetDataSize(sizeof(T));
    return static_cast<T*>(data_.GetData());
  }

  size_t* GetWorkspaceSizes(size_t count) {
    if (count > std::size(workspaces_)) return nullptr;
    workspace_count_ = std::max(workspace_count_, count);
    return workspaces_;
  }
  size_t GetWorkspaceNum() const { return workspace_count_; }

  ge::graphStatus SetTilingKey(uint64_t key) { return Set(key_, key); }
  ge::graphStatus SetBlockDim(uint32_t blocks) { return Set(blocks_, blocks); }
  ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return Set(blocks_, blocks); }
  uint64_t GetTilingKey() const { return key_; }
  uint32_t GetBlockDim() const { return blocks_; }
  uint32_t GetSimdNumBlocks() const { return blocks_; }

  // These are kept for their getters, and change nothing in a launch.
  ge::graphStatus SetScheduleMode(uint32_t mode) { return Set(schedule_mode_, mode); }
  ge::graphStatus SetNeedAtomic(bool atomic) { return Set(needs_atomic_, atomic); }
  ge::graphStatus SetTilingCond(int32_t condition) { return Set(condition_, condition); }
  ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return Set(local_bytes_, bytes); }
  ge::graphStatus SetDynUBufSize(uint32_t bytes) { return Set(local_bytes_, bytes); }
  ge::graphStatus SetAicpuBlockDim(uint32_t blocks) { return Set(cpu_blocks_, blocks); }
  uint32_t GetScheduleMode() const { return schedule_mode_; }
  bool NeedAtomic() const { return needs_atomic_; }
  int32_t GetTilingCond() const { return condition_; }
  uint32_t GetLocalMemorySize() const { return local_bytes_; }
  uint32_t GetAicpuBlockDim() const { return cpu_blocks_; }

 private:
  static const StorageShape* Of(const Tensor* tensor) { return tensor == nullptr ? nullptr : &tensor->shape; }
  template <class T>
  static ge::graphStatus Set(T& field, T value) {
    field = value;
    return ge::GRAPH_SUCCESS;
  }

  TilingData data_;
  size_t workspaces_[16] = {};
  size_t workspace_count_ = 0;
  uint64_t key_ = 0;
  uint32_t blocks_ = 0, schedule_mode_ = 0, local_bytes_ = 0, cpu_blocks_ = 0;
  int32_t condition_ = 0;
  bool needs_atomic_ = false;
};

using KernelContext = TilingParseContext;

}  // namespace gert
