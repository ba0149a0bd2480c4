// Runs seeded random programs on the scalar unit and on qemu-riscv64, and compares their memories.
// The programs are written by the disassembler and read by clang, so that checks the table as well.
#include <fmt/core.h>

#include <random>
#include <set>

#include "config/config.h"
#include "cores/dispatch/device.h"
#include "isa/disassemble.h"
#include "tests/support/workspace.h"

namespace pemsim {
namespace {

// x31 points to the data, which starts with the registers' first values. x30 points into a log of results.
constexpr int kLength = 4000;
constexpr int kDataBytes = 2048;
constexpr int kMemoryBytes = kDataBytes + 8 * kLength;
constexpr uint32_t kUsableRegisters = 30;

// qemu 7.2 has no Zfbfmin, and exception flags are not modelled.
bool IsCompared(const ScalarInfo& info) {
  return info.mnemonic.find("bf16") == std::string_view::npos && !info.mnemonic.ends_with("flags");
}

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  std::vector<uint64_t> Data() {
    std::vector<uint64_t> words(kMemoryBytes / 8);
    for (int i = 0; i < kDataBytes / 8; ++i) words[i] = InterestingValue();
    return words;
  }

  std::string Body(std::set<ScalarOpcode>& used) {
    std::string text = "addi x30, x31, 2040\naddi x30, x30, 8\n";
    for (int i = 0; i < kLength; ++i) {
      const ScalarInfo& info = AllScalarInstructions()[random_() % AllScalarInstructions().size()];
      const uint32_t word = Encode(info);
      const ScalarOp op = DecodeScalar(word, Address());
      if (!IsCompared(info) || op.opcode == ScalarOpcode::kIllegal) continue;
      used.insert(op.opcode);
      for (const uint8_t source : {op.rs1, op.rs2, op.rs3}) {
        if (source != 0 && source != 31 && random_() % 4 != 0) text += Refill(source, info);
      }
      // qemu 7.2's ctzw wrongly counts on into the upper half.
      if (op.opcode == ScalarOpcode::kCtzw) text += fmt::format("zext.w {0}, {0}\n", RegisterName(op.rs1));
      if (op.opcode == ScalarOpcode::kJalr) text += "auipc x29, 0\n";
      text += logged_.emplace_back(Disassemble(std::span(&word, 1), Address()).text) + "\n";
      // A branch or jump skips this.
      text += fmt::format("{} {}, 0(x30)\n",
                          op.rd >= kFirstFloatRegister && op.rd != kSinkRegister ? "fsd" : "sd",
                          op.rd == kSinkRegister ? "x3" : RegisterName(op.rd));
      if (info.kind == ScalarKind::kJump) text += fmt::format("sd {}, 0(x30)\n", RegisterName(op.rd));
      text += "addi x30, x30, 8\n";
    }
    return text;
  }

  // The instruction whose result goes to that byte.
  std::string Behind(size_t byte) const {
    return byte < kDataBytes ? "a store" : logged_.at((byte - kDataBytes) / 8);
  }

 private:
  uint64_t InterestingValue() {
    // Each 16-bit quarter is an edge of some format, so every width of load sees edges.
    constexpr std::array<uint64_t, 14> kQuarters = {0,      0,      0,      1,      0x8000, 0xFFFF, 0x7FFF,
                                                    0x7C00, 0x7F80, 0x7FF0, 0x3F80, 0x4100, 0xC060, 0x4F00};
    uint64_t value = 0;
    const bool edges = random_() % 2 == 0;
    for (int i = 0; i < 4; ++i)
      value = value << 16 | (edges ? kQuarters[random_() % kQuarters.size()]
                                   : (0x3800 + random_() % 0x1000) | (random_() & 0x8000));
    return random_() % 4 == 0 ? random_() : value;
  }

  std::string Refill(uint8_t reg, const ScalarInfo& info) {
    const char* load = "ld";
    if (reg >= kFirstFloatRegister)
      load = info.mnemonic.ends_with('h') ? "flh" : info.mnemonic.ends_with('d') ? "fld" : "flw";
    return fmt::format("{} {}, {}(x31)\n", load, RegisterName(reg), random_() % (kDataBytes / 8) * 8);
  }

  uint32_t Encode(const ScalarInfo& info) {
    uint32_t word = info.match | (static_cast<uint32_t>(random_()) & ~info.mask);
    const auto set = [&word](int shift, int bits, uint64_t value) {
      word = (word & ~(((1U << bits) - 1) << shift)) | static_cast<uint32_t>(value) << shift;
    };
    for (const auto& [letter, shift] : {std::pair('d', 7), {'s', 15}, {'t', 20}}) {
      if (info.syntax.find(letter) != std::string_view::npos)
        set(shift, 5, 2 + random_() % (kUsableRegisters - 2));
    }
    if (info.syntax.ends_with('n') || info.opcode == ScalarOpcode::kFcvtDS ||
        info.opcode == ScalarOpcode::kFcvtDH)
      set(12, 3, 0);
    const uint64_t offset = random_() % (kDataBytes / 8) * 8;
    if (info.kind == ScalarKind::kLoad) set(15, 17, offset << 5 | 31);
    if (info.kind == ScalarKind::kStore) {
      set(15, 5, 31);
      set(7, 5, offset & 31);
      set(25, 7, offset >> 5);
    }
    if (info.kind == ScalarKind::kBranch) {
      set(7, 5, 8);
      set(25, 7, 0);
    }
    if (info.opcode == ScalarOpcode::kJal) set(12, 20, 8 << 8);
    if (info.opcode == ScalarOpcode::kJalr) set(15, 17, 12 << 5 | 29);
    return word;
  }

  std::mt19937_64 random_;
  std::vector<std::string> logged_;
};

// `kernel` gets the memory as its argument. `_start` reads it from standard input and writes it back.
std::string Program(const std::string& body) {
  std::string clear;
  for (uint32_t reg = 2; reg < kUsableRegisters; ++reg) clear += fmt::format("li x{}, 0\n", reg);
  for (int reg = 0; reg < 32; ++reg) clear += fmt::format("fmv.d.x f{}, x0\n", reg);
  return fmt::format(R"(
.globl kernel, _start
.type kernel, @function
kernel: li x31, {frame}
  ld x31, {arguments}(x31)
body: {clear}{body}ret
.size kernel, . - kernel
_start: li a0, 0; la a1, memory; li a2, {size}; li a7, 63; ecall
  la x31, memory
  call body
  li a0, 1; la a1, memory; li a2, {size}; li a7, 64; ecall
  li a0, 0; li a7, 93; ecall
.bss
.balign 8
memory: .zero {size}
)",
                     fmt::arg("frame", kStackTop), fmt::arg("arguments", offsetof(LaunchFrame, arguments)),
                     fmt::arg("clear", clear), fmt::arg("body", body), fmt::arg("size", kMemoryBytes));
}

std::string RunOnScalarUnit(const std::string& elf, const std::string& memory) {
  Module module(SerializeBundle({.elf = {elf}, .kernels = {{"kernel"}}}));
  Device device(Config("Ascend910B1").Validated());
  const Address address = device.memory().Allocate(Bytes(kMemoryBytes)).value();
  auto* bytes = reinterpret_cast<char*>(device.memory().Find(address)->At(address));
  memory.copy(bytes, kMemoryBytes);
  const LaunchResult result =
      device.Run({&module, &module.Kernel("kernel"), 1,
                  std::string(reinterpret_cast<const char*>(&address), sizeof address)});
  if (!result.findings.empty()) FAIL(result.findings[0].message);
  return {bytes, kMemoryBytes};
}

TEST_CASE("the scalar unit agrees with qemu on random programs") {
  std::set<ScalarOpcode> used;
  for (uint64_t seed = 1; seed <= 25; ++seed) {
    CAPTURE(seed);
    const Workspace workspace;
    Generator generator(seed);
    const std::vector<uint64_t> words = generator.Data();
    const std::string memory(reinterpret_cast<const char*>(words.data()), kMemoryBytes);
    workspace.Write("in", memory);
    workspace.Write("program.s", Program(generator.Body(used)));
    workspace.Write("link.ld",
                    fmt::format("SECTIONS {{ . = {}; .text : {{ *(.text) }} . = {}; .bss : {{ *(.bss) }} }}",
                                kVectorCodeBase, kStaticsBase));
    const Termination reference =
        workspace.Run({"sh", "-c",
                       "clang-19 --target=riscv64-linux-gnu -march=rv64imfd_zfh_zba_zbb -mno-relax -fno-pic "
                       "-c program.s && "
                       "ld.lld-19 -T link.ld program.o -o program && qemu-riscv64 -cpu "
                       "rv64,Zfh=true,zba=true,zbb=true program <in >out"});
    REQUIRE_MESSAGE(reference.ok(), reference.output.substr(0, 2000));
    const std::string expected = workspace.Read("out");
    const std::string actual = RunOnScalarUnit(workspace.Read("program"), memory);
    REQUIRE(expected.size() == actual.size());
    const auto first_difference = std::ranges::mismatch(expected, actual).in1 - expected.begin();
    REQUIRE_MESSAGE(first_difference == kMemoryBytes, generator.Behind(first_difference));
  }
  CHECK(std::ssize(used) == std::ranges::count_if(AllScalarInstructions(), IsCompared));
}

}  // namespace
}  // namespace pemsim
