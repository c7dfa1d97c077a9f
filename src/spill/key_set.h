#pragma once

#include <memory>
#include <string_view>

namespace outfeed {

// A set of byte strings. All the sets of a process share a fixed amount of memory; past it, a set puts its further
// keys in a temporary database on disk. One thread uses the sets at a time. A full disk is thrown as an Error.
class KeySet {
 public:
  KeySet();
  KeySet(KeySet&&) noexcept;
  KeySet& operator=(KeySet&&) noexcept;
  ~KeySet();

  // Returns whether the key is new.
  bool insert(std::string_view key);
  bool contains(std::string_view key) const;
  void clear();

 private:
  struct Keys;
  std::unique_ptr<Keys> keys_;
};

}  // namespace outfeed
