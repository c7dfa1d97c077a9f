#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "spill/item.h"

namespace outfeed {

// Items found by key, held in memory while they fit and in a temporary file beyond that.
class Lookup {
 public:
  // `expected_bytes` is about the size of all the items that will be added.
  Lookup(size_t memory, uint64_t expected_bytes);

  // Keys are followed by kPadding bytes, and must come in order. Several items may share one.
  void add(std::string_view key, std::string_view value);
  // After the last add(), and then thread-safe: the packed items that have this key, in the order added, followed
  // by kPadding bytes. They may be in `scratch`.
  std::string_view find(std::string_view key, Buffer& scratch) const;

 private:
  // All the items of a key are in one block.
  struct Block {
    std::string first_key;
    uint64_t offset;
  };

  uint64_t size() const { return on_disk_ + tail_.size(); }

  size_t block_bytes_;
  size_t tail_bytes_;
  std::vector<Block> blocks_;
  // The key_rank() of each one's first key, which is quicker to search.
  std::vector<__uint128_t> ranks_;
  std::string last_key_;
  File file_;
  uint64_t on_disk_ = 0;
  // The blocks after those on disk.
  Buffer tail_;
};

}  // namespace outfeed
