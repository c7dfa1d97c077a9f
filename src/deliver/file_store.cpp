#include "deliver/file_store.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/text.h"
#include "publish/sha256.h"

namespace outfeed {
namespace {

// The same on every try, so that each overwrites what the last one left.
std::string hidden_name_of(const Shipment& shipment) {
  return fmt::format("{}.outfeed-{}.part", shipment.name.substr(0, shipment.name.rfind('/') + 1), shipment.token);
}

}  // namespace

void FileStore::send(const Attempt& attempt) {
  const Shipment& shipment = attempt.shipment;
  const std::string hidden = hidden_name_of(shipment);
  if (shipment.if_exists == IfExists::fail && size_of(shipment.name)) {
    if (size_of(hidden)) remove(hidden);
    if (attempt.is_repeat && holds(shipment).value_or(false)) return;
    throw NameTaken();
  }
  write(hidden, File::open(attempt.path, O_RDONLY));
  if (const auto size = size_of(hidden); size != shipment.size) {
    if (size) remove(hidden);
    throw Error::failed(fmt::format("the upload's size is {}, and should be {}", counted(size.value_or(0), "byte"),
                                    counted(shipment.size, "byte")));
  }
  reveal(attempt, hidden);
}

void FileStore::reveal(const Attempt& attempt, const std::string& hidden) {
  const Shipment& shipment = attempt.shipment;
  attempt.stake(shipment.size);
  if (rename(hidden, shipment.name, shipment.if_exists)) return;
  // With the upload gone, the rename may have been made after all. The next try looks.
  if (!size_of(hidden)) throw Error::failed("the upload vanished as it was being renamed");
  const bool is_taken = size_of(shipment.name).has_value();
  if (is_taken && shipment.if_exists == IfExists::replace) {
    remove(shipment.name);
    if (rename(hidden, shipment.name, shipment.if_exists)) return;
  }
  attempt.settle(false);
  remove(hidden);
  if (is_taken && shipment.if_exists == IfExists::fail) throw NameTaken();
  throw Error::failed("the server refused to rename the upload", "check that this user may rename files there");
}

Arrival FileStore::look_for(const Shipment& shipment) {
  if (size_of(hidden_name_of(shipment))) return Arrival::missing;
  // With neither name there, the receiver may have collected the file, or cleared the upload away.
  return holds(shipment).value_or(true) ? Arrival::arrived : Arrival::unknown;
}

std::optional<bool> FileStore::holds(const Shipment& shipment) {
  if (size_of(shipment.name) != shipment.size) return false;
  Sha256 hash;
  if (!read(shipment.name, [&](std::string_view bytes) { hash.add(bytes); })) return std::nullopt;
  return hash.finish() == shipment.sha256;
}

}  // namespace outfeed
