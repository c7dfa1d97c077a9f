#include "spill/lookup.h"

namespace outfeed {

Lookup::Lookup(size_t memory, uint64_t expected_bytes) {
  constexpr size_t kSmallestBlock = 512;
  constexpr size_t kWriteBytes = size_t{256} << 10;
  // A quarter of the memory is for the index.
  const size_t most_blocks = std::max<size_t>(memory / 4 / (2 * sizeof(Block)), 1024);
  block_bytes_ = std::max<uint64_t>(kSmallestBlock, expected_bytes / most_blocks);
  tail_bytes_ = expected_bytes < memory / 4 * 3 ? memory : kWriteBytes;
}

void Lookup::add(std::string_view key, std::string_view value) {
  if (blocks_.empty() || (size() - blocks_.back().offset >= block_bytes_ && key != last_key_)) {
    if (tail_.size() >= tail_bytes_) {
      if (!file_.is_open()) file_ = File::temporary();
      file_.write_at(std::exchange(on_disk_, size()), tail_.view());
      tail_.clear();
    }
    blocks_.push_back({std::string(key), size()});
  }
  last_key_ = key;
  put_item(key, value, tail_);
}

std::string_view Lookup::find(std::string_view key, Buffer& scratch) const {
  const auto next = std::ranges::upper_bound(blocks_, key, std::less<>(), &Block::first_key);
  if (next == blocks_.begin()) return {};
  const uint64_t start = (next - 1)->offset;
  const size_t bytes = (next == blocks_.end() ? size() : next->offset) - start;
  if (start < on_disk_) {
    scratch.resize(bytes);
    file_.read_at(start, scratch.data(), bytes);
  }
  const Items block(start < on_disk_ ? scratch.view() : tail_.view().substr(start - on_disk_, bytes));

  auto first = block.begin();
  while (first != block.end() && (*first).key != key) ++first;
  auto end = first;
  while (end != block.end() && (*end).key == key) ++end;
  return {first.at, end.at};
}

}  // namespace outfeed
