#include "base/ordered_map.h"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <fstream>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/interrupt.h"

namespace outfeed {
namespace {

// Every thread takes whichever stage is free, latest first, so no thread sleeps while there is work to do.
class OrderedMap {
 public:
  OrderedMap(int threads, const OrderedStages& stages)
      : stages_(stages), threads_(threads), slots_(slots_for(threads)) {
    for (size_t slot = slots_.size(); slot-- > 0;) free_.push_back(slot);
  }

  void run() {
    work();
    for (std::thread& helper : helpers_) helper.join();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct Slot {
    bool transformed = false;
    std::exception_ptr error;
  };

  void work() {
    Lock lock(mutex_);
    while (!stopped_ && !(drained_ && in_order_.empty())) {
      if (!consuming_ && !in_order_.empty() && slots_[in_order_.front()].transformed) {
        consume_next(lock);
      } else if (!producing_ && !drained_ && !free_.empty()) {
        produce_next(lock);
      } else {
        changed_.wait(lock);
      }
    }
  }

  template <class Stage>
  static std::exception_ptr unlocked(Lock& lock, const Stage& stage) {
    std::exception_ptr error;
    lock.unlock();
    try {
      stage();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    return error;
  }

  void produce_next(Lock& lock) {
    // The slot freed last is the one still in cache.
    const size_t slot = free_.back();
    free_.pop_back();
    producing_ = true;
    bool produced = false;
    std::exception_ptr error = unlocked(lock, [&] {
      check_interrupt();
      produced = stages_.produce(slot);
      if (produced && !std::exchange(started_, true)) start_helpers();
    });
    producing_ = false;
    drained_ = !produced || error;
    slots_[slot] = {};
    if (produced || error) in_order_.push_back(slot);
    changed_.notify_all();
    if (!drained_) error = unlocked(lock, [&] { stages_.transform(slot); });
    slots_[slot] = {.transformed = true, .error = error};
  }

  void consume_next(Lock& lock) {
    const size_t slot = in_order_.front();
    consuming_ = true;
    bool more = false;
    std::exception_ptr error = slots_[slot].error;
    if (!error) error = unlocked(lock, [&] { more = stages_.consume(slot); });
    in_order_.pop_front();
    consuming_ = false;
    stopped_ = stopped_ || !more;
    changed_.notify_all();
    if (!error && stages_.finish) error = unlocked(lock, [&] { stages_.finish(slot); });
    if (error && !error_) error_ = error;
    stopped_ = stopped_ || error;
    free_.push_back(slot);
    changed_.notify_all();
  }

  void start_helpers() {
    while (static_cast<int>(helpers_.size()) + 1 < threads_) helpers_.emplace_back([this] { work(); });
  }

  const OrderedStages& stages_;
  const int threads_;
  std::vector<std::thread> helpers_;
  bool started_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Slot> slots_;
  std::vector<size_t> free_;
  std::deque<size_t> in_order_;
  bool producing_ = false;
  bool consuming_ = false;
  bool drained_ = false;
  bool stopped_ = false;
  std::exception_ptr error_;
};

}  // namespace

void ordered_map(int threads, const OrderedStages& stages) { OrderedMap(threads, stages).run(); }

void parallel_for(int threads, size_t count, const std::function<void(size_t index)>& work) {
  if (count == 0) return;
  threads = static_cast<int>(std::min<size_t>(threads, count));
  std::vector<size_t> index(slots_for(threads));
  size_t next = 0;
  ordered_map(threads, {.produce = [&](size_t slot) { return (index[slot] = next++) < count; },
                        .transform = [&](size_t slot) { work(index[slot]); },
                        .consume = [](size_t) { return true; }});
}

int allowed_cores() {
  cpu_set_t allowed;
  long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  long quota = 0;
  long period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<int>(std::max(cores, 1L));
}

}  // namespace outfeed
