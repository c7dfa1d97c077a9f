#pragma once

#include <cstddef>
#include <functional>

namespace outfeed {

// The one concurrency primitive. Each item of work occupies a slot, numbered from 0 to slots_for(threads) - 1, and
// passes through the stages in turn. The caller keeps one reusable state for each slot.
struct OrderedStages {
  // One at a time. Fills the slot with the next item, or returns false at the end.
  std::function<bool(size_t slot)> produce;
  // On any number of threads at once.
  std::function<void(size_t slot)> transform;
  // One at a time, in the order produced. Returns false to stop early.
  std::function<bool(size_t slot)> consume;
  // Optional. After consume, on any number of threads at once.
  std::function<void(size_t slot)> finish;
};

// Enough for every thread to go on while a slow item holds up those behind it. This bounds the memory in flight.
constexpr size_t slots_for(int threads) { return threads == 1 ? 1 : 2 * static_cast<size_t>(threads) + 2; }

// Returns when all threads have stopped. An exception from any stage is thrown here when its item's turn comes, so
// the first in order wins whatever the number of threads. Interrupts are checked between items.
void ordered_map(int threads, const OrderedStages& stages);

// Calls work(0) to work(count - 1) on up to `threads` threads.
void parallel_for(int threads, size_t count, const std::function<void(size_t index)>& work);

// The cores that this process may use, by its affinity and its control group's quota.
int allowed_cores();

}  // namespace outfeed
