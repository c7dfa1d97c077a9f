#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace outfeed {

// The memory that some sets share, and past it a temporary database. One thread uses it and its sets at a time.
class KeyPool {
 public:
  explicit KeyPool(size_t memory);
  ~KeyPool();

 private:
  friend class KeySet;
  class Overflow;

  size_t memory_;
  size_t used_ = 0;
  std::unique_ptr<Overflow> overflow_;
};

// A set of byte strings, each known by its 128-bit hash. A full disk is thrown as an Error.
class KeySet {
 public:
  explicit KeySet(std::shared_ptr<KeyPool> pool);
  KeySet(KeySet&&) noexcept;
  KeySet& operator=(KeySet&&) noexcept;
  ~KeySet();

  // Returns whether the key is new.
  bool insert(std::string_view key);
  bool contains(std::string_view key) const;
  void clear();

 private:
  struct Keys;
  std::shared_ptr<KeyPool> pool_;
  // Null while it is empty.
  std::unique_ptr<Keys> keys_;
};

}  // namespace outfeed
