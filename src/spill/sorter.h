#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "spill/run.h"

namespace outfeed {

// Walks sorted items. Items with equal keys come in the order in which they were added.
class SortedItems {
 public:
  explicit SortedItems(std::vector<RunCursor> cursors);

  bool done() const { return winner_ == kExhausted; }
  // Followed by kPadding bytes, and valid until advance().
  const Item& item() const { return cursors_[static_cast<uint16_t>(winner_)].item(); }
  void advance();
  // Replaces `block` with the next items, packed. Returns false when there were none.
  bool read(Buffer& block);

 private:
  // A cursor's key_rank(), with its number in the low bits.
  using Rank = __uint128_t;
  static constexpr Rank kExhausted = ~Rank{0};

  Rank rank_of(size_t cursor) const;
  bool precedes(Rank left, Rank right) const;
  Rank play(size_t node);

  std::vector<RunCursor> cursors_;
  // A tournament: each inner node holds the cursor that lost there.
  std::vector<Rank> losers_;
  Rank winner_ = kExhausted;
};

// A stable sort of items by the bytes of their keys, which spills to a temporary file past `memory`. With empty keys
// it is a spool. Not thread-safe; it uses up to `threads` threads itself. A full disk is thrown as an Error.
class Sorter {
 public:
  // Items that sort after the first `wanted` may be dropped.
  Sorter(size_t memory, int threads, uint64_t wanted = UINT64_MAX);

  // `packed` is any number of whole items.
  void add_packed(std::string_view packed);
  void add(std::string_view key, std::string_view value);
  uint64_t size() const { return count_; }
  uint64_t bytes() const { return bytes_; }

  // Ends the adding. May be called again, to walk the items from the start. The sorter must outlive the result.
  SortedItems sorted();

 private:
  void start_run();
  void spill_oldest(size_t count);
  void merge_down();
  SortedItems merged(size_t first, size_t end) const;

  size_t memory_;
  int threads_;
  uint64_t wanted_;
  size_t run_bytes_;
  // Oldest first; the first `spilled_` are on disk.
  std::deque<Run> runs_;
  size_t spilled_ = 0;
  std::vector<Buffer> spare_;
  std::shared_ptr<File> file_;
  uint64_t file_size_ = 0;
  uint64_t count_ = 0;
  uint64_t bytes_ = 0;
  Buffer one_item_;
};

}  // namespace outfeed
