// The host's helpers that build scripts and samples lean on.
#include <array>
#include <cmath>
#include <string>

#include "acl/acl.h"
#include "opdev/bfloat16.h"
#include "opdev/fp16_t.h"
#include "runtime/rt_ffts.h"
#include "securec.h"
#include "tests/support/checks.h"

namespace pemsim {
namespace {

TEST_CASE("checked copies stop at the destination's size") {
  std::array<char, 4> buffer{};
  char* text = buffer.data();
  CHECK(strcpy_s(text, 4, "ab") == EOK);
  CHECK(strcat_s(text, 4, "c") == EOK);
  CHECK(memcpy_s(text, 4, "vwxyz", 5) == ERANGE);
  CHECK(memset_s(text, 4, 'x', 5) == ERANGE);
  CHECK(memcpy_s(text, 4, nullptr, 1) == EINVAL);
  CHECK(std::string(text) == "abc");
  CHECK(strcat_s(text, 4, "d") == ERANGE);
  CHECK(std::string(text).empty());
  CHECK(sprintf_s(text, 4, "%d", 123) == 3);
  CHECK(sprintf_s(text, 4, "%d", 1234) == -1);
  CHECK(snprintf_s(text, 4, 2, "%d", 987) == -1);
  CHECK(std::string(text) == "98");
}

TEST_CASE("sscanf_s takes a size after each buffer") {
  std::array<char, 8> word{};
  int number = 0;
  CHECK(sscanf_s("9.0.0/x 5% 17", "%7[^/]/%*c %*d%% %d", word.data(), 8, &number) == 2);
  CHECK(std::string(word.data()) == "9.0.0");
  CHECK(number == 17);
  CHECK(sscanf_s("3 overflowing", "%d %s", &number, word.data(), 8) == 1);
}

TEST_CASE("the opdev number types round to nearest even") {
  CHECK(op::fp16_t(2049).val == 0x6800);
  CHECK(static_cast<float>(op::fp16_t(2051.0)) == 2052);
  CHECK(op::bfloat16(257).val == 0x4380);
  CHECK(static_cast<float>(op::bfloat16(259.0F)) == 260);
  CHECK(std::isnan(static_cast<float>(op::bfloat16(NAN))));
  op::bfloat16 sum = op::fp16_t(1.5);
  sum += sum * 2;
  CHECK(static_cast<float>(sum) == 4.5);
}

TEST_CASE("a 2D copy takes a width from each pitch") {
  std::string rows = "......";
  void* device = nullptr;
  REQUIRE(aclrtSetDevice(0) == ACL_SUCCESS);
  REQUIRE(aclrtMalloc(&device, 8, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS);
  REQUIRE(aclrtMemcpy(device, 8, "abcdefgh", 8, ACL_MEMCPY_HOST_TO_DEVICE) == ACL_SUCCESS);
  CHECK(aclrtMemcpy2d(rows.data(), 3, device, 4, aclDataTypeSize(ACL_BF16), 2, ACL_MEMCPY_DEVICE_TO_HOST) ==
        ACL_SUCCESS);
  CHECK(rows == "ab.ef.");
  CHECK(aclrtMemcpy2d(rows.data(), 1, device, 4, 2, 1, ACL_MEMCPY_DEVICE_TO_HOST) == ACL_ERROR_INVALID_PARAM);
  CHECK(aclrtMemcpy2d(rows.data(), 3, "abcd", 4, 2, 1, ACL_MEMCPY_HOST_TO_HOST) == ACL_ERROR_INVALID_PARAM);
}

TEST_CASE("the last error is kept until it is read, and the synchronisation address is one place") {
  CHECK(aclrtSetDevice(3) == ACL_ERROR_RT_INVALID_DEVICEID);
  CHECK(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL) == ACL_ERROR_RT_INVALID_DEVICEID);
  CHECK(aclrtGetLastError(ACL_RT_THREAD_LEVEL) == ACL_ERROR_RT_INVALID_DEVICEID);
  CHECK(aclrtGetLastError(ACL_RT_THREAD_LEVEL) == ACL_SUCCESS);
  void* address = nullptr;
  uint64_t older = 0;
  uint32_t size = 0;
  CHECK(aclrtGetHardwareSyncAddr(&address) == ACL_SUCCESS);
  CHECK(rtGetC2cCtrlAddr(&older, &size) == RT_ERROR_NONE);
  CHECK(older == reinterpret_cast<uint64_t>(address));
  CHECK(aclrtMemset(address, size, 0, size) == ACL_SUCCESS);
}

}  // namespace
}  // namespace pemsim
