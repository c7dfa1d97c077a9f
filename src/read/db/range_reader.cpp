#include "read/db/range_reader.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "base/interrupt.h"
#include "read/record_limits.h"

namespace outfeed {

class RangeReader::Lane {
 public:
  // Which ranges are this lane's.
  struct Share {
    size_t first;
    size_t step;
    size_t end;
  };

  Lane(ReadPlan::Opener open, Share share, std::string name, size_t most_rows, size_t piece_bytes)
      : open_(std::move(open)),
        name_(std::move(name)),
        most_rows_(most_rows),
        piece_bytes_(piece_bytes),
        thread_([this, share] { run(share); }) {}

  ~Lane() {
    update([&] { stopped_ = true; });
    thread_.join();
  }

  // Exchanges the chunk's buffers for the next full ones. Returns whether those end a range.
  bool take(FetchedChunk& chunk) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !ready_.empty() || error_; });
    if (ready_.empty()) std::rethrow_exception(error_);
    std::unique_ptr<Piece> piece = std::move(ready_.front());
    ready_.pop_front();
    bytes_ahead_ -= piece->size();
    const bool ends_range = piece->ends_range;
    chunk.bytes.swap(piece->bytes);
    chunk.values.swap(piece->values);
    chunk.rows = piece->rows;
    // Buffers that held very long values are not kept.
    if (piece->bytes.capacity() <= 2 * piece_bytes_) spare_.push_back(std::move(piece));
    changed_.notify_all();
    return ends_range;
  }

 private:
  struct Piece : FetchedChunk {
    bool ends_range = false;

    size_t size() const { return bytes.size() + values.size() * sizeof(Fetched); }
  };

  template <class Change>
  void update(const Change& change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  void run(Share share) {
    try {
      for (size_t range = share.first; range < share.end; range += share.step) {
        const std::unique_ptr<RowCursor> cursor = open_(range);
        for (bool ended = false; !ended;) {
          std::unique_ptr<Piece> piece = wait_for_room();
          if (!piece) return;
          ended = piece->ends_range = !fill(*piece, *cursor);
          update([&] {
            bytes_ahead_ += piece->size();
            ready_.push_back(std::move(piece));
          });
        }
      }
    } catch (...) {
      update([&] { error_ = std::current_exception(); });
    }
  }

  // Nothing once the reading was stopped.
  std::unique_ptr<Piece> wait_for_room() {
    std::unique_lock lock(mutex_);
    constexpr size_t kMostPieces = 20;
    changed_.wait(
        lock, [&] { return stopped_ || (ready_.size() < kMostPieces && bytes_ahead_ < kMostPieces * piece_bytes_); });
    if (stopped_) return nullptr;
    if (spare_.empty()) return std::make_unique<Piece>();
    std::unique_ptr<Piece> piece = std::move(spare_.back());
    spare_.pop_back();
    return piece;
  }

  // Returns false at the end of the range.
  bool fill(Piece& piece, RowCursor& cursor) const {
    piece.bytes.clear();
    piece.values.clear();
    for (piece.rows = 0; piece.size() < piece_bytes_ && piece.rows < most_rows_; ++piece.rows) {
      const size_t before = piece.bytes.size();
      if (!cursor.fetch_row(piece)) return false;
      if (piece.bytes.size() - before > kMaxRecordBytes) throw record_too_long({name_});
    }
    return true;
  }

  const ReadPlan::Opener open_;
  const std::string name_;
  const size_t most_rows_;
  const size_t piece_bytes_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::unique_ptr<Piece>> ready_;
  std::vector<std::unique_ptr<Piece>> spare_;
  size_t bytes_ahead_ = 0;
  std::exception_ptr error_;
  bool stopped_ = false;
  std::thread thread_;
};

RangeReader::RangeReader(ReadPlan plan, const std::string& name, size_t width, size_t chunk_bytes)
    : ranges_(plan.ranges) {
  for (ReadPlan::Opener& open : plan.connections) {
    const Lane::Share share = {.first = lanes_.size(), .step = plan.connections.size(), .end = ranges_};
    lanes_.push_back(std::make_unique<Lane>(std::move(open), share, name, most_rows_in_batch(width), 2 * chunk_bytes));
  }
}

RangeReader::~RangeReader() = default;

bool RangeReader::next(FetchedChunk& chunk) {
  while (chunk.rows == 0 && current_ < ranges_) {
    check_interrupt();
    if (lanes_[current_ % lanes_.size()]->take(chunk)) ++current_;
  }
  return current_ < ranges_;
}

}  // namespace outfeed
