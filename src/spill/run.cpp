#include "spill/run.h"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>
#include <vector>

#include "base/error.h"
#include "spill/key_rank.h"

namespace outfeed {
namespace {

// An entry is a key_rank() with the item's offset in its low bits. Sorting the numbers is then stable, and only ties
// need another look at the keys.
using SortEntry = hwy::uint128_t;
constexpr size_t kBytesPerPass = 11;

SortEntry sort_entry(const char* items, uint32_t offset, size_t depth) {
  return std::bit_cast<SortEntry>(key_rank<kBytesPerPass>(Item::at(items + offset).key.substr(depth)) | offset);
}

uint32_t offset_of(const SortEntry& entry) { return static_cast<uint32_t>(entry.lo); }

bool entries_tie(const SortEntry& left, const SortEntry& right) {
  return ranks_tie<kBytesPerPass>(std::bit_cast<__uint128_t>(left), std::bit_cast<__uint128_t>(right));
}

}  // namespace

void Run::sort() {
  constexpr size_t kFewEntries = 16;
  if (order.size() == count) return;
  PodVector<SortEntry> entries;
  entries.reserve(count + 1);
  for (const Item item : Items(items.view())) {
    entries.push_back(sort_entry(items.data(), item.packed().data() - items.data(), 0));
  }

  struct Ties {
    std::span<SortEntry> entries;
    size_t depth;
  };
  const hwy::Sorter vector_sort;
  for (std::vector<Ties> pending = {{entries, 0}}; !pending.empty();) {
    const auto [range, depth] = pending.back();
    pending.pop_back();
    if (depth > 0) {
      for (SortEntry& entry : range) entry = sort_entry(items.data(), offset_of(entry), depth);
    }
    if (range.size() < kFewEntries) {
      std::sort(range.begin(), range.end());
    } else if (!std::is_sorted(range.begin(), range.end())) {
      vector_sort(range.data(), range.size(), hwy::SortAscending());
    }
    for (size_t first = 0, end = 0; first < range.size(); first = end) {
      for (end = first + 1; end < range.size() && entries_tie(range[first], range[end]);) ++end;
      if (end - first > 1) pending.push_back({range.subspan(first, end - first), depth + kBytesPerPass});
    }
  }
  std::ranges::transform(entries, order.extend(count), offset_of);
}

void Run::keep_first(size_t most) {
  sort();
  Buffer kept;
  for (const uint32_t offset : std::span(order).first(most)) kept.append(Item::at(items.data() + offset).packed());
  items.clear();
  items.append(kept.view());
  count = most;
  order.clear();
}

void Run::write_out() {
  constexpr size_t kWriteBytes = size_t{256} << 10;
  sort();
  // With no file, a cursor walks the items in memory.
  std::shared_ptr<File> to = std::exchange(file, nullptr);
  Buffer block;
  for (RunCursor cursor(*this, 0); !cursor.done();) {
    block.append(cursor.item().packed());
    cursor.advance();
    if (block.size() < kWriteBytes && !cursor.done()) continue;
    to->write_at(offset + size, block.view());
    size += block.size();
    block.clear();
  }
  file = std::move(to);
  order = {};
}

void RunCursor::advance_in_file() {
  done_ = next_ == buffer_.size() && read_ == run_->size;
  if (done_) return;
  have(Item::kHeadBytes);
  have(Item::at(buffer_.data() + next_).packed().size());
  item_ = Item::at(buffer_.data() + next_);
  next_ += item_.packed().size();
}

void RunCursor::have(size_t bytes) {
  const size_t left = buffer_.size() - next_;
  if (left >= bytes) return;
  if (left > 0) std::memmove(buffer_.data(), buffer_.data() + next_, left);
  buffer_.resize(left);
  next_ = 0;
  const size_t wanted = std::min<uint64_t>(std::max(bytes, read_bytes_) - left, run_->size - read_);
  if (run_->file->read_at(run_->offset + read_, buffer_.extend(wanted), wanted) < wanted) {
    throw Error::failed(run_->file->name() + " was cut short");
  }
  read_ += wanted;
}

}  // namespace outfeed
