// HCCL's values and times, and what comes of ranks that do not agree.
#include "hccl/hccl.h"

#include <cstdlib>
#include <numeric>
#include <thread>

#include "pemsim/embedding.h"
#include "tests/hooks/api/client.h"

namespace pemsim {
namespace {

// Before any test of the program calls the runtime.
[[gnu::constructor]] void Configure() {
  setenv("CAMODEL_CONFIG_PATH", "tests/hooks/api", 1);
  setenv("HCCL_EXEC_TIMEOUT", "5", 1);
  // The threads that compute values are not instrumented, so the sanitizer would not see how they are
  // ordered.
  setenv("PEMSIM_THREADS", "1", 1);
}

// As in pem_config_cloud.toml.
constexpr uint32_t kRanks = 4;
constexpr double kBytesPerNanosecond = 2;
constexpr double kLatency = 1000;

constexpr auto kInt = HCCL_DATA_TYPE_INT32;
constexpr auto kSum = HCCL_REDUCE_SUM;
using Values = std::vector<int32_t>;

struct Rank {
  uint32_t number;
  HcclComm comm;
  aclrtStream stream;
  int32_t* in;   // 10 times the rank, plus the index.
  int32_t* out;  // -1
};

// While it lives, a failed collective does not decide the exit status of the tests.
class Group {
 public:
  explicit Group(size_t count = kRanks) {
    pemsimEmbed([](int, const char*, size_t) {});
    Values devices = {3, 0, 1, 2};
    std::array<HcclComm, kRanks> comms{};
    REQUIRE(HcclCommInitAll(kRanks, devices.data(), comms.data()) == HCCL_SUCCESS);
    for (uint32_t rank = 0; rank < kRanks; ++rank) {
      Values values(count);
      std::iota(values.begin(), values.end(), 10 * rank);
      aclrtSetDevice(devices[rank]);
      ranks.push_back({rank, comms[rank], NewStream(), Upload(values), Upload(Values(count, -1))});
    }
    aclrtSetDevice(0);
  }
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() { pemsimEmbed(nullptr); }

  // Makes the call for each rank from this one thread, and returns the start of each output in turn.
  Values After(size_t count, const std::function<HcclResult(const Rank&)>& call) {
    for (const Rank& rank : ranks) REQUIRE_MESSAGE(call(rank) == HCCL_SUCCESS, RecentError());
    Values all;
    for (const Rank& rank : ranks) {
      REQUIRE_MESSAGE(aclrtSynchronizeStream(rank.stream) == ACL_SUCCESS, RecentError());
      for (const int32_t value : Download(rank.out, count)) all.push_back(value);
    }
    return all;
  }

  std::vector<Rank> ranks;
};

TEST_CASE("SOC.device_num gives devices with memories of their own") {
  uint32_t count = 0;
  aclrtGetDeviceCount(&count);
  CHECK(count == kRanks);
  CHECK(aclrtSetDevice(kRanks) == ACL_ERROR_RT_INVALID_DEVICEID);
  const Group group;
  LaunchCount(group.ranks[0].in, group.ranks[0].stream);
  aclrtSynchronizeStream(group.ranks[0].stream);
  CHECK(Download(group.ranks[0].in, 1) == Values{1});
  LaunchCount(group.ranks[0].in, group.ranks[1].stream);
  CHECK(aclrtSynchronizeStream(group.ranks[1].stream) == ACL_ERROR_RT_AICORE_EXCEPTION);
  CHECK_CONTAINS(RecentError(), "in no device allocation");
}

TEST_CASE("each collective moves the right data") {
  const auto all_reduce = [](HcclReduceOp op) {
    return Group().After(
        1, [=](const Rank& r) { return HcclAllReduce(r.in + 1, r.out, 1, kInt, op, r.comm, r.stream); });
  };
  CHECK(all_reduce(kSum) == Values(4, 64));
  CHECK(all_reduce(HCCL_REDUCE_PROD) == Values(4, 11 * 21 * 31));
  CHECK(all_reduce(HCCL_REDUCE_MAX) == Values(4, 31));
  CHECK(all_reduce(HCCL_REDUCE_MIN) == Values(4, 1));
  CHECK(Group().After(1, [](const Rank& r) {
    return HcclReduce(r.in, r.out, 1, kInt, kSum, 2, r.comm, r.stream);
  }) == Values{-1, -1, 60, -1});
  CHECK(Group().After(1, [](const Rank& r) {
    return HcclReduceScatter(r.in, r.out, 1, kInt, kSum, r.comm, r.stream);
  }) == Values{60, 64, 68, 72});
  CHECK(Group().After(1, [](const Rank& r) {
    return HcclBroadcast(r.number == 1 ? r.in : r.out, 1, kInt, 1, r.comm, r.stream);
  }) == Values{10, -1, 10, 10});
  CHECK(Group().After(1, [](const Rank& r) {
    return HcclScatter(r.number == 3 ? r.in : nullptr, r.out, 1, kInt, 3, r.comm, r.stream);
  }) == Values{30, 31, 32, 33});
  CHECK(Group().After(3, [](const Rank& r) {
    return HcclAllGather(r.in, r.out, 1, kInt, r.comm, r.stream);
  }) == Values{0, 10, 20, 0, 10, 20, 0, 10, 20, 0, 10, 20});
  CHECK(Group().After(2, [](const Rank& r) {
    return HcclAlltoAll(r.in, 1, kInt, r.out, 1, kInt, r.comm, r.stream);
  }) == Values{0, 10, 1, 11, 2, 12, 3, 13});
  CHECK(Group().After(1, [](const Rank& r) { return HcclBarrier(r.comm, r.stream); }) == Values(4, -1));
}

TEST_CASE("AlltoAllV, sends and batches follow their counts and peers") {
  const auto to_the_next = [](const Rank& r) {
    std::array<uint64_t, kRanks> sent{};
    std::array<uint64_t, kRanks> received{};
    const std::array<uint64_t, kRanks> from = {2, 2, 2, 2};
    const std::array<uint64_t, kRanks> to = {1, 1, 1, 1};
    sent[(r.number + 1) % kRanks] = received[(r.number + 3) % kRanks] = 1;
    return HcclAlltoAllV(r.in, sent.data(), from.data(), kInt, r.out, received.data(), to.data(), kInt,
                         r.comm, r.stream);
  };
  CHECK(Group().After(2, to_the_next) == Values{-1, 32, -1, 2, -1, 12, -1, 22});
  const auto ring = [](const Rank& r) {
    std::array items = {HcclSendRecvItem{HCCL_SEND, r.in, 1, kInt, (r.number + 1) % kRanks},
                        HcclSendRecvItem{HCCL_RECV, r.out, 1, kInt, (r.number + 3) % kRanks}};
    return HcclBatchSendRecv(items.data(), items.size(), r.comm, r.stream);
  };
  CHECK(Group().After(1, ring) == Values{30, 0, 10, 20});
  const auto pairs = [](const Rank& r) {
    return r.number % 2 == 1 ? HcclSend(r.in, 1, kInt, r.number - 1, r.comm, r.stream)
                             : HcclRecv(r.out, 1, kInt, r.number + 1, r.comm, r.stream);
  };
  CHECK(Group().After(1, pairs) == Values{10, -1, 30, -1});
}

TEST_CASE("floats are reduced in their own type") {
  // Two fp16 of 1.5 and -1, and two bfloat16 of 1 and 3.
  for (const auto& [type, bits, sum] : {std::tuple(HCCL_DATA_TYPE_FP16, 0x3E00BC00, 0x4600C400),
                                        std::tuple(HCCL_DATA_TYPE_BFP16, 0x3F804040, 0x40804140)}) {
    const auto in_place = [type = type, bits = bits](const Rank& r) {
      aclrtMemcpy(r.out, sizeof bits, &bits, sizeof bits, ACL_MEMCPY_HOST_TO_DEVICE);
      return HcclAllReduce(r.out, r.out, 2, type, kSum, r.comm, r.stream);
    };
    CHECK(Group().After(1, in_place) == Values(4, sum));
  }
}

TEST_CASE("collectives take the time of the link model, on records and events alike") {
  constexpr size_t kCount = 4000;
  Group group(kCount);
  std::array<aclrtEvent, 2> events{};
  for (aclrtEvent& event : events) aclrtCreateEvent(&event);
  const auto barrier = [](const Rank& r) { return HcclBarrier(r.comm, r.stream); };
  group.After(1, barrier);
  Client client({MSPTI_ACTIVITY_KIND_HCCL, MSPTI_ACTIVITY_KIND_COMMUNICATION});
  aclrtRecordEvent(events[0], group.ranks[0].stream);
  group.After(0,
              [](const Rank& r) { return HcclAllReduce(r.in, r.out, kCount, kInt, kSum, r.comm, r.stream); });
  group.After(
      0, [](const Rank& r) { return HcclAllGather(r.in, r.out, kCount / kRanks, kInt, r.comm, r.stream); });
  aclrtRecordEvent(events[1], group.ranks[0].stream);

  const double step = kLatency + sizeof(int32_t) * kCount / kBytesPerNanosecond / kRanks;
  const auto records = client.Records<msptiActivityHccl>(MSPTI_ACTIVITY_KIND_HCCL);
  REQUIRE(records.size() == 2 * kRanks);
  for (const msptiActivityHccl& record : records) {
    const double expected = std::string(record.name) == "HcclAllReduce" ? 2 * step : step;
    CHECK(static_cast<double>(record.end - record.start) == expected);
    CHECK(double{record.bandWidth} == Near(sizeof(int32_t) * kCount / expected, 1e-9));
  }
  float milliseconds = 0;
  aclrtEventElapsedTime(&milliseconds, events[0], events[1]);
  CHECK(milliseconds * 1e6 == Near(3 * step, 1e-5));
  const auto first = client.Records<msptiActivityCommunication>(MSPTI_ACTIVITY_KIND_COMMUNICATION).at(0);
  CHECK((std::string(first.name) == "hcom_allReduce_" && first.count == kCount &&
         first.dataType == MSPTI_ACTIVITY_COMMUNICATION_INT32));
}

TEST_CASE("a collective holds its stream, and those that wait for it, until the last rank comes") {
  Group group;
  const Rank& first = group.ranks[1];
  aclrtStream other = NewStream();
  aclrtEvent event = nullptr;
  aclrtCreateEvent(&event);
  const auto reduce = [](const Rank& r) {
    return HcclAllReduce(r.in, r.out, 1, kInt, kSum, r.comm, r.stream);
  };
  reduce(first);
  aclrtRecordEvent(event, first.stream);
  aclrtStreamWaitEvent(other, event);
  LaunchCount(first.out, other);
  aclrtStreamStatus status{};
  aclrtStreamQuery(other, &status);
  CHECK(status == ACL_STREAM_STATUS_NOT_READY);
  CHECK(Download(first.out, 1) == Values{-1});
  const std::jthread late([&] {
    for (const uint32_t rank : {0, 2, 3}) reduce(group.ranks[rank]);
  });
  CHECK(aclrtSynchronizeStream(other) == ACL_SUCCESS);
  CHECK(Download(first.out, 1) == Values{61});
}

TEST_CASE("threads join by root info, and make many collectives") {
  HcclRootInfo root;
  REQUIRE(HcclGetRootInfo(&root) == HCCL_SUCCESS);
  const auto work = [&](int32_t rank) {
    HcclComm comm = nullptr;
    aclrtSetDevice(rank);
    CHECK(HcclCommInitRootInfo(kRanks, &root, rank, &comm) == HCCL_SUCCESS);
    int32_t* value = Upload<int32_t>({rank});
    for (int round = 0; round < 50; ++round) {
      LaunchCount(value, nullptr);
      HcclAllReduce(value, value, 1, kInt, HCCL_REDUCE_MAX, comm, nullptr);
      if (round % (rank + 1) == 0) CHECK(aclrtSynchronizeDevice() == ACL_SUCCESS);
    }
    CHECK(aclrtSynchronizeStream(nullptr) == ACL_SUCCESS);
    CHECK(Download(value, 1) == Values{53});
    CHECK(HcclCommDestroy(comm) == HCCL_SUCCESS);
  };
  std::array<std::jthread, kRanks> threads;
  for (uint32_t rank = 0; rank < kRanks; ++rank) threads[rank] = std::jthread(work, rank);
}

TEST_CASE("ranks that disagree are told so, and so are those that wait") {
  using Call = std::function<HcclResult(const Rank&)>;
  const std::vector<std::pair<Call, std::string>> mistakes = {
      {[](const Rank& r) { return HcclAllReduce(r.in, r.out, 1 + r.number, kInt, kSum, r.comm, r.stream); },
       "rank 1 calls HcclAllReduce of 2 x int32, sum, but rank 0 called HcclAllReduce of 1 x int32, sum"},
      {[](const Rank& r) { return HcclBroadcast(r.in, 1, kInt, r.number, r.comm, r.stream); }, "root 1, but"},
      {[](const Rank& r) {
         return r.number == 0 ? HcclBarrier(r.comm, r.stream)
                              : HcclAllGather(r.in, r.out, 1, kInt, r.comm, r.stream);
       },
       "but rank 0 called HcclBarrier"},
      {[](const Rank& r) {
         return r.number == 0 ? HcclSend(r.in, 2, kInt, 1, r.comm, r.stream)
                              : HcclRecv(r.out, 1, kInt, 0, r.comm, r.stream);
       },
       "but rank 0 called HcclSend of 2 x int32 to rank 1"},
      {[](const Rank& r) {
         const std::array<uint64_t, kRanks> counts = {r.number, r.number, r.number, r.number};
         const std::array<uint64_t, kRanks> places{};
         return HcclAlltoAllV(r.in, counts.data(), places.data(), kInt, r.out, counts.data(), places.data(),
                              kInt, r.comm, r.stream);
       },
       "rank 0 sends 0 bytes to rank 1, which expects 4"}};
  for (const auto& [call, message] : mistakes) {
    const Group group;
    CHECK(call(group.ranks[0]) == HCCL_SUCCESS);
    CHECK(call(group.ranks[1]) == HCCL_E_PARA);
    CHECK_CONTAINS(RecentError(), message);
    CHECK(aclrtSynchronizeStream(group.ranks[0].stream) != ACL_SUCCESS);
    CHECK_CONTAINS(RecentError(), message);
    CHECK(HcclBarrier(group.ranks[2].comm, group.ranks[2].stream) == HCCL_E_PARA);
  }
}

TEST_CASE("a rank that never comes is named") {
  for (const bool destroys : {true, false}) {
    const Group group;
    for (const uint32_t rank : {0, 1, 3}) HcclBarrier(group.ranks[rank].comm, group.ranks[rank].stream);
    if (destroys) HcclCommDestroy(group.ranks[2].comm);
    for (const uint32_t rank : {0, 1, 3}) {
      CHECK(aclrtSynchronizeStream(group.ranks[rank].stream) != ACL_SUCCESS);
      CHECK_CONTAINS(RecentError(), "no matching call comes from rank 2");
    }
  }
}

TEST_CASE("bad arguments of a collective are refused by name") {
  const Group group;
  const Rank& r = group.ranks[0];
  const auto refused = [](HcclResult result, HcclResult code, const std::string& message) {
    CHECK(result == code);
    CHECK_CONTAINS(RecentError(), message);
  };
  refused(HcclAllGather(r.in, r.out, 8, kInt, r.comm, r.stream), HCCL_E_PARA, "recvBuf is 32 bytes at");
  refused(HcclAllReduce(nullptr, r.out, 1, kInt, kSum, r.comm, r.stream), HCCL_E_PTR, "sendBuf is null");
  refused(HcclAllReduce(r.in, r.out, 1, HCCL_DATA_TYPE_INT128, kSum, r.comm, r.stream), HCCL_E_NOT_SUPPORT,
          "int128");
  refused(HcclSend(r.in, 1, kInt, 4, r.comm, r.stream), HCCL_E_PARA, "there is no rank 4");
  refused(HcclBarrier(r.comm, nullptr), HCCL_E_PARA, "the stream is on device 0, but rank 0 is on device 3");
  refused(HcclBarrier(nullptr, r.stream), HCCL_E_PTR, "never created");
}

}  // namespace
}  // namespace pemsim
