#include "publish/ledger_log.h"

#include <xxhash.h>

#include "base/interrupt.h"
#include "publish/state_database.h"

namespace outfeed {
namespace {

constexpr size_t kLedgerPageBytes = size_t{256} << 10;

}  // namespace

uint64_t LedgerEntry::key_hash() const { return XXH3_64bits(key.data(), key.size()); }

void LedgerEntry::pack(Buffer& to) const {
  to.put(version);
  to.put(stamp);
  put_size(key.size() << 2 | static_cast<size_t>(kind), to);
  to.append(key);
}

LedgerEntry LedgerEntry::unpack(const char*& from) {
  LedgerEntry entry = {.version = take<uint64_t>(from), .stamp = take<int64_t>(from)};
  const size_t size_and_kind = take_size(from);
  entry.kind = static_cast<Kind>(size_and_kind & 3);
  entry.key = {from, size_and_kind >> 2};
  from += entry.key.size();
  return entry;
}

void LedgerLog::add_packed(std::string_view packed, int64_t stamp) {
  Page& page = pages_[stamp < floor_ ? 0 : stamp <= clock_ ? 1 : 2];
  page.entries.append(packed);
  page.latest = std::max(page.latest, stamp);
  ++page.count;
  if (page.entries.size() >= kLedgerPageBytes) write_page(page);
}

void LedgerLog::add(const LedgerEntry& entry) {
  one_entry_.clear();
  entry.pack(one_entry_);
  add_packed(one_entry_.view(), entry.stamp);
}

void LedgerLog::write_page(Page& page) {
  if (page.count == 0) return;
  database_.execute("INSERT INTO ledger (export, latest, count, entries) VALUES (?, ?, ?, ?)", name_, page.latest,
                    page.count, StateBlob{page.entries.view()});
  page.entries.clear();
  page.count = 0;
  page.latest = kEarliestStamp;
}

void LedgerLog::flush() {
  for (Page& page : pages_) write_page(page);
}

void LedgerLog::clear() { database_.execute("DELETE FROM ledger WHERE export = ?", name_); }

void LedgerLog::read(int64_t from, const std::function<void(const LedgerEntry&, std::string_view)>& visit) const {
  // Choosing the pages first spares SQLite from sorting their contents.
  StateQuery pages = database_.query(
      "SELECT entries FROM ledger WHERE id IN (SELECT id FROM ledger WHERE export = ? AND latest >= ?) ORDER BY id",
      name_, from);
  while (pages.next()) {
    check_interrupt();
    const std::string_view page = pages.bytes(0);
    for (const char* at = page.data(); at < page.data() + page.size();) {
      const char* start = at;
      const LedgerEntry entry = LedgerEntry::unpack(at);
      if (entry.stamp >= from) visit(entry, {start, at});
    }
  }
}

uint64_t LedgerLog::count() const {
  return database_.integer("SELECT sum(count) FROM ledger WHERE export = ?", name_).value_or(0);
}

}  // namespace outfeed
