#include "spill/lookup.h"

#include "base/padded_text.h"
#include "spill/key_rank.h"

namespace outfeed {
namespace {

constexpr size_t kRankedBytes = 15;

}  // namespace

Lookup::Lookup(size_t memory, uint64_t expected_bytes) {
  constexpr size_t kSmallestBlock = 256;
  constexpr size_t kWriteBytes = size_t{256} << 10;
  // A quarter of the memory is for the index.
  const size_t most_blocks = std::max<size_t>(memory / 4 / (3 * sizeof(Block)), 1024);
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
    ranks_.push_back(key_rank<kRankedBytes>(key));
  }
  last_key_ = key;
  put_item(key, value, tail_);
}

std::string_view Lookup::find(std::string_view key, Buffer& scratch) const {
  const auto ties = std::ranges::equal_range(ranks_, key_rank<kRankedBytes>(key));
  const auto first_tie = blocks_.begin() + (ties.begin() - ranks_.begin());
  const auto next = std::ranges::upper_bound(first_tie, first_tie + ties.size(), key, std::less<>(), &Block::first_key);
  if (next == blocks_.begin()) return {};
  const uint64_t start = (next - 1)->offset;
  const size_t bytes = (next == blocks_.end() ? size() : next->offset) - start;
  if (start < on_disk_) {
    scratch.resize(bytes);
    file_.read_at(start, scratch.data(), bytes);
  }
  const Items block(start < on_disk_ ? scratch.view() : tail_.view().substr(start - on_disk_, bytes));

  auto first = block.begin();
  while (first != block.end() && !PaddedEqual()((*first).key, key)) ++first;
  auto end = first;
  while (end != block.end() && PaddedEqual()((*end).key, key)) ++end;
  return {first.at, end.at};
}

}  // namespace outfeed
