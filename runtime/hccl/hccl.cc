// HCCL's calls. Each describes what its rank sends to and receives from every other.
#include "hccl/hccl.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "runtime/hccl/communicator.h"

namespace pemsim::hccl {
namespace {

struct Rank {
  std::shared_ptr<Communicator> communicator;
  uint32_t number = 0;
};

// What an HcclRootInfo holds.
struct Root {
  int64_t process;
  uint64_t number;
};

// Only the runtime's lock holder may use this.
struct Registry {
  Handles<Rank> ranks{"communicator", HCCL_E_PTR};
  std::map<uint64_t, std::shared_ptr<Communicator>> by_root;
  uint64_t made = 0;
};

Registry& TheRegistry() {
  static auto& registry = *new Registry;
  return registry;
}

HcclResult Call(HostCall call, const std::function<void(Runtime&)>& body) {
  return static_cast<HcclResult>(Runtime::Call(call, [&](Runtime& runtime) {
    try {
      body(runtime);
    } catch (const AclFailure& failure) {
      throw AclFailure(failure.code() < HCCL_E_RESERVED ? failure.code() : HCCL_E_PARA, failure.what());
    }
  }));
}

template <class T>
T& NotNull(T* pointer, std::string_view name) {
  if (pointer == nullptr) throw AclFailure(HCCL_E_PTR, fmt::format("{} is null", name));
  return *pointer;
}

// A card's names are its host's address and interface, a port, a number and the time.
std::shared_ptr<Communicator> NewCommunicator(Runtime& runtime, uint32_t ranks, std::string name = "") {
  if (ranks < 1 || ranks > runtime.chip().devices) {
    throw AclFailure(HCCL_E_PARA,
                     fmt::format("there are {} ranks, and must be from 1 to SOC.device_num, which is {}",
                                 ranks, runtime.chip().devices));
  }
  if (name.empty())
    name = fmt::format("127.0.0.1%lo_0_{}_{}", TheRegistry().made++, runtime.wall_clock.Now().count() / 1000);
  return std::make_shared<Communicator>(runtime, std::move(name), ranks);
}

HcclComm NewHandle(const std::shared_ptr<Communicator>& communicator, uint32_t rank) {
  HcclComm handle = TheRegistry().ranks.Create();
  *TheRegistry().ranks.Get(handle) = {communicator, rank};
  return handle;
}

HcclResult JoinByRoot(const char* function, uint32_t ranks, const HcclRootInfo* info, uint32_t rank,
                      const HcclCommConfig* config, HcclComm* comm) {
  return Call(function, [&](Runtime& runtime) {
    NotNull(comm, "comm");
    Root root{};
    std::memcpy(&root, NotNull(info, "rootInfo").internal, sizeof root);
    const auto known = TheRegistry().by_root.find(root.number);
    if (root.process != getpid() || known == TheRegistry().by_root.end())
      throw AclFailure(HCCL_E_NOT_SUPPORT,
                       "rootInfo is not from this process; ranks must be threads of one process");
    const char* name = config == nullptr ? "" : config->hcclCommName;
    if (!known->second)
      known->second = NewCommunicator(runtime, ranks, {name, strnlen(name, COMM_NAME_MAX_LENGTH - 1)});
    if (known->second->size() != ranks)
      throw AclFailure(HCCL_E_PARA,
                       fmt::format("nRanks is {}, but another rank gave {}", ranks, known->second->size()));
    known->second->Join(rank, Runtime::CurrentDevice());
    *comm = NewHandle(known->second, rank);
  });
}

HcclResult Ask(const char* function, HcclComm comm, const std::function<void(const Rank&)>& answer) {
  return Call(function, [&](Runtime& /*runtime*/) { answer(*TheRegistry().ranks.Get(comm)); });
}

// Builds the request of one call, checking each buffer as it is named.
class Plan {
 public:
  Plan(Runtime& runtime, const Rank& rank, const char* function)
      : runtime_(runtime), rank_(rank.number), ranks_(rank.communicator->size()), request_{function} {}

  uint32_t ranks() const { return ranks_; }
  bool Is(uint32_t rank) const { return Checked(rank) == rank_; }
  const Request& request() const { return request_; }

  // A part in which each piece has `count` elements. Tools count `pieces` of them as the call's bytes.
  Part& Begin(HcclDataType type, uint64_t count, int64_t pieces = 1) {
    piece_ = SizeOf(type, count);
    request_.count += count;
    request_.bytes += piece_ * pieces;
    const std::string call = fmt::format("{} of {} x {}", request_.function, count, NameOf(type));
    return request_.parts.emplace_back(Part{rank_, call, call, type});
  }
  void Note(const std::string& detail) { part().agreement = part().call += ", " + detail; }
  void SetRoot(uint32_t root) { Note(fmt::format("root {}", Checked(root))); }
  void SetReduction(HcclReduceOp reduction) {
    Note(std::string(NameOf(reduction, part().type)));
    part().reduction = reduction;
  }

  void Send(uint32_t peer, const void* buffer, Bytes offset = {}, std::optional<Bytes> size = {}) {
    part().sends[Checked(peer)] = PieceAt("sendBuf", buffer, offset, size.value_or(piece_));
  }
  void Receive(uint32_t peer, const void* buffer, Bytes offset = {}, std::optional<Bytes> size = {}) {
    part().receives[Checked(peer)] = PieceAt("recvBuf", buffer, offset, size.value_or(piece_));
  }
  // With `in_turn`, each rank has its own piece of the buffer. Otherwise all have the first.
  void SendToAll(const void* buffer, bool in_turn) {
    for (uint32_t peer = 0; peer < ranks_; ++peer) Send(peer, buffer, piece_ * (in_turn ? peer : 0));
  }
  void ReceiveFromAll(const void* buffer, bool in_turn) {
    for (uint32_t peer = 0; peer < ranks_; ++peer) Receive(peer, buffer, piece_ * (in_turn ? peer : 0));
  }

  void AddTransfer(const HcclSendRecvItem& item) {
    if (item.sendRecvType != HCCL_SEND && item.sendRecvType != HCCL_RECV)
      throw AclFailure(HCCL_E_PARA, "sendRecvType must be HCCL_SEND or HCCL_RECV");
    const bool sends = item.sendRecvType == HCCL_SEND;
    request_.is_collective = false;
    Part& part = Begin(item.dataType, item.count);
    part.agreement = fmt::format("{} x {}", item.count, NameOf(item.dataType));
    part.call += fmt::format(" {} rank {}", sends ? "to" : "from", item.remoteRank);
    sends ? Send(item.remoteRank, item.buf) : Receive(item.remoteRank, item.buf);
  }

 private:
  Part& part() { return request_.parts.back(); }

  uint32_t Checked(uint32_t rank) const {
    if (rank >= ranks_)
      throw AclFailure(HCCL_E_PARA, fmt::format("there is no rank {} among {}", rank, ranks_));
    return rank;
  }

  Piece PieceAt(std::string_view name, const void* buffer, Bytes offset, Bytes size) const {
    if (size == Bytes()) return {};
    const char* address = &NotNull(static_cast<const char*>(buffer), name) + offset.count();
    runtime_.DeviceBytes(name, address, size.count());
    return {address, size};
  }

  Runtime& runtime_;
  uint32_t rank_;
  uint32_t ranks_;
  Request request_;
  Bytes piece_;
};

HcclResult Submit(HostCall call, HcclComm comm, aclrtStream stream,
                  const std::function<void(Plan&)>& describe) {
  return Call(call, [&](Runtime& runtime) {
    const Rank rank = *TheRegistry().ranks.Get(comm);
    Plan plan(runtime, rank, call.function);
    describe(plan);
    runtime.Submit(stream, {call.function, [rank, request = plan.request()](StreamPlace place) {
                              rank.communicator->Post(place, request);
                            }});
  });
}

HcclResult SubmitTransfer(const char* function, const HcclSendRecvItem& item, HcclComm comm,
                          aclrtStream stream) {
  const Parameters parameters(item.buf, item.count, item.dataType, item.remoteRank, comm, stream);
  return Submit(parameters.Of(function), comm, stream, [&](Plan& plan) {
    if (plan.Is(item.remoteRank)) throw AclFailure(HCCL_E_PARA, "only a batch can have a rank at both ends");
    plan.AddTransfer(item);
  });
}

void RequireOneType(HcclDataType sent, HcclDataType received) {
  if (sent != received)
    throw AclFailure(HCCL_E_PARA,
                     fmt::format("sendType is {}, but recvType is {}", NameOf(sent), NameOf(received)));
}

}  // namespace
}  // namespace pemsim::hccl

using namespace pemsim;        // NOLINT(google-build-using-namespace): the calls have C names.
using namespace pemsim::hccl;  // NOLINT(google-build-using-namespace)

HcclResult HcclCommInitAll(uint32_t ndev, int32_t* devices, HcclComm* comms) {
  return Call(__func__, [&](Runtime& runtime) {
    NotNull(devices, "devices");
    NotNull(comms, "comms");
    const auto communicator = NewCommunicator(runtime, ndev);
    for (uint32_t rank = 0; rank < ndev; ++rank)
      communicator->Join(rank, runtime.DeviceAt(devices[rank]).number);
    for (uint32_t rank = 0; rank < ndev; ++rank) comms[rank] = NewHandle(communicator, rank);
  });
}

HcclResult HcclGetRootInfo(HcclRootInfo* rootInfo) {
  return Call(__func__, [&](Runtime& /*runtime*/) {
    const Root root{getpid(), TheRegistry().by_root.size()};
    std::memcpy(&(NotNull(rootInfo, "rootInfo") = {}), &root, sizeof root);
    TheRegistry().by_root[root.number] = nullptr;
  });
}

HcclResult HcclCommInitRootInfo(uint32_t nRanks, const HcclRootInfo* rootInfo, uint32_t rank,
                                HcclComm* comm) {
  return JoinByRoot(__func__, nRanks, rootInfo, rank, nullptr, comm);
}

HcclResult HcclCommInitRootInfoConfig(uint32_t nRanks, const HcclRootInfo* rootInfo, uint32_t rank,
                                      const HcclCommConfig* config, HcclComm* comm) {
  return JoinByRoot(__func__, nRanks, rootInfo, rank, config, comm);
}

HcclResult HcclCommInitClusterInfo(const char* /*clusterInfo*/, uint32_t /*rank*/, HcclComm* /*comm*/) {
  return Call(__func__, [](Runtime& /*runtime*/) {
    throw AclFailure(HCCL_E_NOT_SUPPORT,
                     "rank tables are not supported; use HcclCommInitAll or HcclCommInitRootInfo");
  });
}

HcclResult HcclCommDestroy(HcclComm comm) {
  return Call(__func__, [&](Runtime& runtime) {
    const Rank rank = *TheRegistry().ranks.Get(comm);
    TheRegistry().ranks.Destroy(comm);
    rank.communicator->Leave(rank.number);
    runtime.Drain();
  });
}

HcclResult HcclGetRankSize(HcclComm comm, uint32_t* rankSize) {
  return Ask(__func__, comm,
             [&](const Rank& rank) { NotNull(rankSize, "rankSize") = rank.communicator->size(); });
}

HcclResult HcclGetRankId(HcclComm comm, uint32_t* rank) {
  return Ask(__func__, comm, [&](const Rank& member) { NotNull(rank, "rank") = member.number; });
}

HcclResult HcclGetCommName(HcclComm comm, char* commName) {
  return Ask(__func__, comm, [&](const Rank& rank) {
    const std::string& name = rank.communicator->name();
    std::memcpy(&NotNull(commName, "commName"), name.c_str(), name.size() + 1);
  });
}

HcclResult HcclGetCommAsyncError(HcclComm comm, HcclResult* asyncError) {
  return Ask(__func__, comm, [&](const Rank& rank) {
    const std::optional<AclFailure>& failure = rank.communicator->failure();
    NotNull(asyncError, "asyncError") = failure ? static_cast<HcclResult>(failure->code()) : HCCL_SUCCESS;
  });
}

HcclResult HcclAllReduce(void* sendBuf, void* recvBuf, uint64_t count, HcclDataType dataType, HcclReduceOp op,
                         HcclComm comm, aclrtStream stream) {
  const Parameters parameters(sendBuf, recvBuf, count, dataType, op, comm, stream);
  return Submit(parameters.Of(__func__), comm, stream, [&](Plan& plan) {
    plan.Begin(dataType, count).reduces_in_shares = true;
    plan.SetReduction(op);
    plan.SendToAll(sendBuf, false);
    plan.ReceiveFromAll(recvBuf, false);
  });
}

HcclResult HcclReduce(void* sendBuf, void* recvBuf, uint64_t count, HcclDataType dataType, HcclReduceOp op,
                      uint32_t root, HcclComm comm, aclrtStream stream) {
  const Parameters parameters(sendBuf, recvBuf, count, dataType, op, root, comm, stream);
  return Submit(parameters.Of(__func__), comm, stream, [&](Plan& plan) {
    plan.Begin(dataType, count);
    plan.SetReduction(op);
    plan.SetRoot(root);
    plan.Send(root, sendBuf);
    if (plan.Is(root)) plan.ReceiveFromAll(recvBuf, false);
  });
}

HcclResult HcclReduceScatter(void* sendBuf, void* recvBuf, uint64_t recvCount, HcclDataType dataType,
                             HcclReduceOp op, HcclComm comm, aclrtStream stream) {
  const Parameters parameters(sendBuf, recvBuf, recvCount, dataType, op, comm, stream);
  return Submit(parameters.Of(__func__), comm, stream, [&](Plan& plan) {
    plan.Begin(dataType, recvCount, plan.ranks());
    plan.SetReduction(op);
    plan.SendToAll(sendBuf, true);
    plan.ReceiveFromAll(recvBuf, false);
  });
}

HcclResult HcclBroadcast(void* buf, uint64_t count, HcclDataType dataType, uint32_t root, HcclComm comm,
                         aclrtStream stream) {
  const Parameters parameters(buf, count, dataType, root, comm, stream);
  return Submit(parameters.Of(__func__), comm, stream, [&](Plan& plan) {
    plan.Begin(dataType, count);
    plan.SetRoot(root);
    plan.Is(root) ? plan.SendToAll(buf, false) : plan.Receive(root, buf);
  });
}

HcclResult HcclScatter(void* sendBuf, void* recvBuf, uint64_t recvCount, HcclDataType dataType, uint32_t root,
                       HcclComm comm, aclrtStream stream) {
  const Parameters parameters(sendBuf, recvBuf, recvCount, dataType, root, comm, stream);
  return Submit(parameters.Of(__func__), comm, stream, [&](Plan& plan) {
    plan.Begin(dataType, recvCount, plan.ranks());
    plan.SetRoot(root);
    if (plan.Is(root)) plan.SendToAll(sendBuf, true);
    plan.Receive(root, recvBuf);
  });
}

HcclResult HcclAllGather(void* sendBuf, void* recvBuf, uint64_t sendCount, HcclDataType dataType,
                         HcclComm comm, aclrtStream stream) {
  const Parameters parameters(sendBuf, recvBuf, sendCount, dataType, comm, stream);
  return Submit(parameters.Of(__func__), comm, stream, [&](Plan& plan) {
    plan.Begin(dataType, sendCount, plan.ranks());
    plan.SendToAll(sendBuf, false);
    plan.ReceiveFromAll(recvBuf, true);
  });
}

HcclResult HcclAlltoAll(const void* sendBuf, uint64_t sendCount, HcclDataType sendType, const void* recvBuf,
                        uint64_t recvCount, HcclDataType recvType, HcclComm comm, aclrtStream stream) {
  const Parameters parameters(sendBuf, sendCount, sendType, recvBuf, recvCount, recvType, comm, stream);
  return Submit(parameters.Of(__func__), comm, stream, [&](Plan& plan) {
    RequireOneType(sendType, recvType);
    if (sendCount != recvCount)
      throw AclFailure(HCCL_E_PARA,
                       fmt::format("sendCount is {}, but recvCount is {}", sendCount, recvCount));
    plan.Begin(sendType, sendCount, plan.ranks());
    plan.SendToAll(sendBuf, true);
    plan.ReceiveFromAll(recvBuf, true);
  });
}

HcclResult HcclAlltoAllV(const void* sendBuf, const void* sendCounts, const void* sdispls,
                         HcclDataType sendType, const void* recvBuf, const void* recvCounts,
                         const void* rdispls, HcclDataType recvType, HcclComm comm, aclrtStream stream) {
  const Parameters parameters(sendBuf, sendCounts, sdispls, sendType, recvBuf, recvCounts, rdispls, recvType,
                              comm, stream);
  return Submit(parameters.Of(__func__), comm, stream, [&](Plan& plan) {
    RequireOneType(sendType, recvType);
    const auto at = [&](const void* list, std::string_view name, uint32_t peer) {
      return SizeOf(sendType, (&NotNull(static_cast<const uint64_t*>(list), name))[peer]);
    };
    Bytes sent;
    for (uint32_t peer = 0; peer < plan.ranks(); ++peer) sent += at(sendCounts, "sendCounts", peer);
    Part& part = plan.Begin(sendType, sent.count() / SizeOf(sendType, 1).count());
    part.agreement = part.call = fmt::format("HcclAlltoAllV of {}", NameOf(sendType));
    for (uint32_t peer = 0; peer < plan.ranks(); ++peer) {
      plan.Send(peer, sendBuf, at(sdispls, "sdispls", peer), at(sendCounts, "sendCounts", peer));
      plan.Receive(peer, recvBuf, at(rdispls, "rdispls", peer), at(recvCounts, "recvCounts", peer));
    }
  });
}

HcclResult HcclBarrier(HcclComm comm, aclrtStream stream) {
  return Submit(Parameters(comm, stream).Of(__func__), comm, stream, [](Plan& plan) {
    Part& part = plan.Begin(HCCL_DATA_TYPE_INT8, 0);
    part.agreement = part.call = "HcclBarrier";
  });
}

HcclResult HcclSend(void* sendBuf, uint64_t count, HcclDataType dataType, uint32_t destRank, HcclComm comm,
                    aclrtStream stream) {
  return SubmitTransfer(__func__, {HCCL_SEND, sendBuf, count, dataType, destRank}, comm, stream);
}

HcclResult HcclRecv(void* recvBuf, uint64_t count, HcclDataType dataType, uint32_t srcRank, HcclComm comm,
                    aclrtStream stream) {
  return SubmitTransfer(__func__, {HCCL_RECV, recvBuf, count, dataType, srcRank}, comm, stream);
}

HcclResult HcclBatchSendRecv(HcclSendRecvItem* sendRecvInfo, uint32_t itemNum, HcclComm comm,
                             aclrtStream stream) {
  return Submit(Parameters(sendRecvInfo, itemNum, comm, stream).Of(__func__), comm, stream, [&](Plan& plan) {
    if (itemNum == 0) throw AclFailure(HCCL_E_PARA, "itemNum is 0");
    for (const HcclSendRecvItem& item : std::span(&NotNull(sendRecvInfo, "sendRecvInfo"), itemNum))
      plan.AddTransfer(item);
  });
}
