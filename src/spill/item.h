#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"

namespace outfeed {

// A key and a value, packed one after another in a run of bytes: two sizes, the key, the value.
struct Item {
  static constexpr size_t kHeadBytes = 2 * sizeof(uint32_t);

  std::string_view key;
  std::string_view value;

  static Item at(const char* packed) {
    const auto key_size = take<uint32_t>(packed);
    const auto value_size = take<uint32_t>(packed);
    return {{packed, key_size}, {packed + key_size, value_size}};
  }
  std::string_view packed() const { return {key.data() - kHeadBytes, kHeadBytes + key.size() + value.size()}; }
};

// Packs an item in place: append the key to the buffer, call end_key(), append the value, call end().
class ItemWriter {
 public:
  explicit ItemWriter(Buffer& to) : to_(to), start_(to.size()) { to.extend(Item::kHeadBytes); }

  size_t size() const { return to_.size() - start_ - Item::kHeadBytes; }
  size_t value_size() const { return size() - key_size_; }
  void end_key() { key_size_ = size(); }
  void end() {
    const uint32_t sizes[] = {key_size_, static_cast<uint32_t>(value_size())};
    std::memcpy(to_.data() + start_, sizes, sizeof sizes);
  }

 private:
  Buffer& to_;
  size_t start_;
  uint32_t key_size_ = 0;
};

inline void put_item(std::string_view key, std::string_view value, Buffer& to) {
  ItemWriter item(to);
  to.append(key);
  item.end_key();
  to.append(value);
  item.end();
}

// The items packed in some bytes, for a range-based loop.
class Items {
 public:
  struct Iterator {
    const char* at;
    Item operator*() const { return Item::at(at); }
    void operator++() { at += Item::at(at).packed().size(); }
    bool operator==(const Iterator&) const = default;
  };

  explicit Items(std::string_view packed) : packed_(packed) {}
  Iterator begin() const { return {packed_.data()}; }
  Iterator end() const { return {packed_.data() + packed_.size()}; }

 private:
  std::string_view packed_;
};

}  // namespace outfeed
