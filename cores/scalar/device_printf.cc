#include "cores/scalar/device_printf.h"

#include <fmt/core.h>
#include <fmt/printf.h>

#include <bit>

#include "sim/finding.h"

namespace pemsim {
namespace {

constexpr size_t kMaxStringLength = 65536;
constexpr size_t kMaxWidthDigits = 3;

uint8_t ReadByte(const PeekByte& peek, Address address) {
  if (const std::optional<std::byte> byte = peek(address)) return std::to_integer<uint8_t>(*byte);
  throw KernelFault(FindingKind::kOutOfBounds,
                    fmt::format("printf reads at {:#x}, where there is no memory", address.value()));
}

uint64_t TakeArgument(const PeekByte& peek, Address& next) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 8, next = next + Bytes(1))
    value |= uint64_t{ReadByte(peek, next)} << shift;
  return value;
}

// `spec` is the conversion without its length and letter. The chip prints a 64-bit value in full even for %d.
std::string Convert(const PeekByte& peek, const std::string& spec, bool is_long, char letter,
                    uint64_t value) {
  const std::string format = spec + letter;
  const auto as_signed = static_cast<int64_t>(value);
  if (letter == 'd' || letter == 'i') return fmt::sprintf(spec + "lld", as_signed);
  if (letter == 'c') return fmt::sprintf(format, static_cast<char>(value));
  if (letter == 's') return fmt::sprintf(format, ReadDeviceString(peek, Address(value)));
  if (letter == 'p') return fmt::format("{:#x}", value);
  if (std::string_view("fFeEgGaA").find(letter) != std::string_view::npos)
    return fmt::sprintf(format, std::bit_cast<double>(value));
  if (!is_long && as_signed == static_cast<int32_t>(value)) value = static_cast<uint32_t>(value);
  return fmt::sprintf(spec + "ll" + letter, value);
}

}  // namespace

std::string ReadDeviceString(const PeekByte& peek, Address address) {
  std::string text;
  while (text.size() < kMaxStringLength) {
    const uint8_t byte = ReadByte(peek, address + Bytes(std::ssize(text)));
    if (byte == 0) break;
    text += static_cast<char>(byte);
  }
  return text;
}

std::string FormatDevicePrintf(const PeekByte& peek, Address format, Address arguments) {
  const std::string text = ReadDeviceString(peek, format);
  const auto skip = [&](size_t from, const char* characters, size_t most = std::string::npos) {
    return from + std::min(std::min(text.find_first_not_of(characters, from), text.size()) - from, most);
  };
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%' || text[i + 1] == '%') {
      out += text[i];
      i += text[i] == '%' ? 1 : 0;
      continue;
    }
    size_t length = skip(skip(i + 1, "-+ #0"), "0123456789", kMaxWidthDigits);
    if (text[length] == '.') length = skip(length + 1, "0123456789", kMaxWidthDigits);
    const size_t letter = skip(length, "hlzjt");
    if (std::string_view("diuoxXcspfFeEgGaA").find(text[letter]) == std::string_view::npos) {
      throw KernelFault(FindingKind::kUnsupported, fmt::format("printf: the conversion {} is not supported",
                                                               text.substr(i, letter + 1 - i)));
    }
    out += Convert(peek, text.substr(i, length - i), letter > length && text[length] != 'h', text[letter],
                   TakeArgument(peek, arguments));
    i = letter;
  }
  return out;
}

}  // namespace pemsim
