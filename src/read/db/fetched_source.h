#pragma once

#include <memory>

#include "read/db/range_reader.h"
#include "read/db/row_cursor.h"

namespace outfeed {

// A source whose client library blocks until it has a row. cut() only fetches them, and decode() makes cells.
class FetchedSource : public RowSource {
 public:
  std::unique_ptr<Chunk> make_chunk() const final { return std::make_unique<FetchedChunk>(); }
  void decode(Chunk& chunk) final;

 protected:
  using RowSource::RowSource;

  // Cursors, and the openers of several ranges, outlive the members of the derived class and must not use them.
  virtual ReadPlan plan() = 0;
  // Sets the used cells of the chunk's batch, and returns false if some text is not UTF-8. A source whose cursors give
  // whole rows as bytes, and no `values`, has its own.
  virtual bool make_cells(FetchedChunk& chunk) const;

  // The ranges on the followers, or with none of those the whole query on the leader. `open` takes a connection and
  // the SQL, and returns a cursor.
  template <class Connection, class Ranges, class Open>
  ReadPlan plan_reading(Connection& leader, const std::vector<std::shared_ptr<Connection>>& followers,
                        const Ranges& ranges, const Open& open) const {
    if (followers.empty()) return {{[&leader, open, &query = query()](size_t) { return open(leader, query.text()); }}};
    ReadPlan reading = {.ranges = ranges.count};
    for (const auto& follower : followers) {
      reading.connections.emplace_back(
          [=, &query = query()](size_t range) { return open(*follower, query.narrowed(ranges.condition(range))); });
    }
    return reading;
  }

 private:
  void start() final;
  bool fetch(RowChunk& chunk) final;
  void stop() final;
  void set_aside_bad_text(Batch& batch) const;

  // One of these, once the reading has started.
  std::unique_ptr<RowCursor> cursor_;
  std::unique_ptr<RangeReader> ranges_;
};

}  // namespace outfeed
