#include "toolkit/driver/device_unit.h"

#include <fmt/core.h>

#include <filesystem>

#include "sim/archive.h"
#include "sim/files.h"
#include "sim/text.h"

namespace pemsim {
namespace {

// Looking for a mark finds the units of archives and of merged objects alike.
constexpr std::string_view kMark = "\177pemsim device unit\177";

struct Envelope {
  uint32_t abi_version = kAbiVersion;
  std::string fingerprint;
  std::string body;
};

DeviceUnit TakeUnit(std::string_view& bytes) {
  Envelope envelope;
  Unpack(bytes, envelope);
  if (envelope.abi_version != kAbiVersion) throw UserError("it comes from another release");
  if (envelope.fingerprint != Fingerprint(envelope.body)) throw UserError("it is damaged");
  std::string_view body = envelope.body;
  DeviceUnit unit;
  Unpack(body, unit);
  return unit;
}

}  // namespace

std::string SerializeDeviceUnit(const DeviceUnit& unit) {
  Envelope envelope;
  Pack(unit, envelope.body);
  envelope.fingerprint = Fingerprint(envelope.body);
  std::string bytes(kMark);
  Pack(envelope, bytes);
  return bytes;
}

std::vector<DeviceUnit> DeviceUnitsIn(const std::string& path) {
  std::error_code missing;
  if ((!path.ends_with(".o") && !path.ends_with(".a")) || !std::filesystem::is_regular_file(path, missing))
    return {};
  const std::string file = ReadFile(path);
  std::string_view bytes = file;
  std::vector<DeviceUnit> units;
  try {
    for (size_t at = bytes.find(kMark); at != std::string_view::npos; at = bytes.find(kMark)) {
      bytes.remove_prefix(at + kMark.size());
      units.push_back(TakeUnit(bytes));
    }
  } catch (const UserError& error) {
    throw UserError(
        fmt::format("cannot read the device code in {}: {}; compile it again", path, error.what()));
  }
  return units;
}

}  // namespace pemsim
