#include "toolkit/driver/device_unit.h"

#include <fmt/core.h>

#include <filesystem>

#include "isa/binary/elf_file.h"
#include "support/archive.h"
#include "support/files.h"
#include "support/text.h"

namespace pemsim {
namespace {

// The machine number in objects that the vendor's compiler makes for a card.
constexpr uint16_t kVendorMachine = 0x1029;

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
  std::string bytes;
  Pack(envelope, bytes);
  return bytes;
}

std::vector<DeviceUnit> DeviceUnitsIn(const std::string& path) {
  std::error_code missing;
  if ((!path.ends_with(".o") && !path.ends_with(".a")) || !std::filesystem::is_regular_file(path, missing))
    return {};
  std::string carried;
  ForEachObject(ReadFile(path), [&](Elf* object) {
    if (elf64_getehdr(object)->e_machine == kVendorMachine) {
      throw UserError(
          fmt::format("{} holds the vendor's machine code, which is unpublished and cannot run; compile its "
                      "source instead",
                      path));
    }
    carried += SectionBytes(object, kDeviceSection);
  });
  std::vector<DeviceUnit> units;
  try {
    for (std::string_view rest = carried; !rest.empty();) units.push_back(TakeUnit(rest));
  } catch (const UserError& error) {
    throw UserError(
        fmt::format("cannot read the device code in {}: {}; compile it again", path, error.what()));
  }
  return units;
}

}  // namespace pemsim
