#include "spill/key_set.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <xxhash.h>

#include "base/error.h"

namespace outfeed {
namespace {

struct KeyHash {
  explicit KeyHash(std::string_view key) : bits(XXH3_128bits(key.data(), key.size())) {}
  bool operator==(const KeyHash& other) const {
    return bits.low64 == other.bits.low64 && bits.high64 == other.bits.high64;
  }

  XXH128_hash_t bits;
};

struct LowBits {
  size_t operator()(const KeyHash& hash) const { return hash.bits.low64; }
};

}  // namespace

// One table for the keys of all sets, so that thousands of sets need one descriptor and one cache.
class KeyPool::Overflow {
 public:
  explicit Overflow(size_t cache_bytes) {
    // An empty name is a private database that SQLite removes by itself.
    sqlite3* opened = nullptr;
    const int status = sqlite3_open("", &opened);
    database_.reset(opened);
    check(status);
    const std::string setup = fmt::format(
        "pragma journal_mode = off; pragma cache_size = -{}; begin;"
        "create table keys(owner, key, primary key(owner, key)) without rowid",
        cache_bytes >> 10);
    check(sqlite3_exec(opened, setup.c_str(), nullptr, nullptr, nullptr));
    insert_ = prepare("insert or ignore into keys values (?, ?)");
    find_ = prepare("select 1 from keys where owner = ? and key = ?");
  }

  int64_t new_set() { return ++sets_; }
  bool insert(int64_t set, const KeyHash& key) {
    step(insert_.get(), set, key);
    return sqlite3_changes(database_.get()) > 0;
  }
  bool contains(int64_t set, const KeyHash& key) { return step(find_.get(), set, key) == SQLITE_ROW; }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  Statement prepare(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
    return {statement, sqlite3_finalize};
  }

  static int step(sqlite3_stmt* statement, int64_t set, const KeyHash& key) {
    sqlite3_bind_int64(statement, 1, set);
    sqlite3_bind_blob(statement, 2, &key, sizeof key, SQLITE_STATIC);
    const int status = sqlite3_step(statement);
    check(sqlite3_reset(statement));
    return status;
  }

  static void check(int status) {
    if (status == SQLITE_OK) return;
    throw Error::failed(std::string("cannot keep distinct values in a temporary file: ") + sqlite3_errstr(status),
                        "set TMPDIR to a folder with more room");
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_ = {nullptr, sqlite3_close};
  Statement insert_ = {nullptr, sqlite3_finalize};
  Statement find_ = {nullptr, sqlite3_finalize};
  int64_t sets_ = 0;
};

KeyPool::KeyPool(size_t memory) : memory_(memory) {}
KeyPool::~KeyPool() = default;

struct KeySet::Keys {
  explicit Keys(std::shared_ptr<KeyPool> pool) : pool(std::move(pool)) {}
  ~Keys() { pool->used_ -= bytes(); }

  // Each slot has a byte of control.
  size_t bytes() const { return in_memory.capacity() * (sizeof(KeyHash) + 1); }
  // A table doubles when it is seven eighths full, and holds its old slots while it does.
  bool has_room() const {
    return in_memory.size() + 1 < in_memory.capacity() / 8 * 7 || pool->used_ + 2 * bytes() <= pool->memory_;
  }

  std::shared_ptr<KeyPool> pool;
  absl::flat_hash_set<KeyHash, LowBits> in_memory;
  // This set's number on disk, once it has keys there.
  int64_t spilled = 0;
};

KeySet::KeySet(std::shared_ptr<KeyPool> pool) : pool_(std::move(pool)) {}
KeySet::KeySet(KeySet&&) noexcept = default;
KeySet& KeySet::operator=(KeySet&&) noexcept = default;
KeySet::~KeySet() = default;

bool KeySet::insert(std::string_view key) {
  if (!keys_) keys_ = std::make_unique<Keys>(pool_);
  const KeyHash hash(key);
  if (keys_->spilled == 0 && keys_->has_room()) {
    pool_->used_ -= keys_->bytes();
    const bool is_new = keys_->in_memory.insert(hash).second;
    pool_->used_ += keys_->bytes();
    return is_new;
  }
  if (!pool_->overflow_) pool_->overflow_ = std::make_unique<KeyPool::Overflow>(pool_->memory_ / 4);
  if (keys_->spilled == 0) keys_->spilled = pool_->overflow_->new_set();
  return !keys_->in_memory.contains(hash) && pool_->overflow_->insert(keys_->spilled, hash);
}

bool KeySet::contains(std::string_view key) const {
  const KeyHash hash(key);
  return keys_ &&
         (keys_->in_memory.contains(hash) || (keys_->spilled != 0 && pool_->overflow_->contains(keys_->spilled, hash)));
}

void KeySet::clear() { keys_ = nullptr; }

}  // namespace outfeed
