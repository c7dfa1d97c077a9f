#include "spill/key_set.h"

#include <absl/container/flat_hash_set.h>
#include <sqlite3.h>

#include <string>

#include "base/error.h"

namespace outfeed {
namespace {

constexpr size_t kKeySetMemory = size_t{192} << 20;
// A string, its slot, and the table's slack just after it has doubled.
constexpr size_t kBytesPerKey = 80;
size_t key_set_bytes = 0;

// One table for the keys of all sets, so that thousands of sets need one descriptor and one cache.
class SpilledKeys {
 public:
  static SpilledKeys& shared() {
    static SpilledKeys keys;
    return keys;
  }

  int64_t new_set() { return ++sets_; }
  bool insert(int64_t set, std::string_view key) {
    step(insert_, set, key);
    return sqlite3_changes(database_) > 0;
  }
  bool contains(int64_t set, std::string_view key) { return step(find_, set, key) == SQLITE_ROW; }

 private:
  SpilledKeys() {
    // An empty name is a private database that SQLite removes by itself.
    check(sqlite3_open("", &database_));
    check(sqlite3_exec(database_,
                       "pragma journal_mode = off; pragma cache_size = -65536; begin;"
                       "create table keys(owner, key, primary key(owner, key)) without rowid",
                       nullptr, nullptr, nullptr));
    check(sqlite3_prepare_v2(database_, "insert or ignore into keys values (?, ?)", -1, &insert_, nullptr));
    check(sqlite3_prepare_v2(database_, "select 1 from keys where owner = ? and key = ?", -1, &find_, nullptr));
  }

  int step(sqlite3_stmt* statement, int64_t set, std::string_view key) {
    sqlite3_bind_int64(statement, 1, set);
    sqlite3_bind_blob64(statement, 2, key.empty() ? "" : key.data(), key.size(), SQLITE_STATIC);
    const int status = sqlite3_step(statement);
    check(sqlite3_reset(statement));
    return status;
  }

  static void check(int status) {
    if (status == SQLITE_OK) return;
    throw Error::failed(std::string("cannot keep distinct values in a temporary file: ") + sqlite3_errstr(status),
                        "set TMPDIR to a folder with more room");
  }

  sqlite3* database_ = nullptr;
  sqlite3_stmt* insert_ = nullptr;
  sqlite3_stmt* find_ = nullptr;
  int64_t sets_ = 0;
};

}  // namespace

struct KeySet::Keys {
  ~Keys() { key_set_bytes -= bytes; }

  absl::flat_hash_set<std::string> in_memory;
  size_t bytes = 0;
  // This set's number on disk, once it has keys there.
  int64_t spilled = 0;
};

KeySet::KeySet() = default;
KeySet::KeySet(KeySet&&) noexcept = default;
KeySet& KeySet::operator=(KeySet&&) noexcept = default;
KeySet::~KeySet() = default;

bool KeySet::insert(std::string_view key) {
  if (!keys_) keys_ = std::make_unique<Keys>();
  if (keys_->in_memory.contains(absl::string_view(key.data(), key.size()))) return false;
  if (keys_->spilled == 0 && key_set_bytes > kKeySetMemory) keys_->spilled = SpilledKeys::shared().new_set();
  if (keys_->spilled != 0) return SpilledKeys::shared().insert(keys_->spilled, key);
  keys_->in_memory.emplace(key.data(), key.size());
  keys_->bytes += key.size() + kBytesPerKey;
  key_set_bytes += key.size() + kBytesPerKey;
  return true;
}

bool KeySet::contains(std::string_view key) const {
  return keys_ && (keys_->in_memory.contains(absl::string_view(key.data(), key.size())) ||
                   (keys_->spilled != 0 && SpilledKeys::shared().contains(keys_->spilled, key)));
}

void KeySet::clear() { keys_ = nullptr; }

}  // namespace outfeed
