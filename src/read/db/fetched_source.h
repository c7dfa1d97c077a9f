#pragma once

#include <memory>

#include "read/db/range_reader.h"
#include "read/db/row_cursor.h"

namespace outfeed {

// A source whose client library gives rows one value at a time. cut() only fetches them, and decode() makes cells.
class FetchedSource : public RowSource {
 public:
  std::unique_ptr<Chunk> make_chunk() const final { return std::make_unique<FetchedChunk>(); }
  void decode(Chunk& chunk) final;

 protected:
  using RowSource::RowSource;

  // Cursors, and the openers of several ranges, outlive the members of the derived class and must not use them.
  virtual ReadPlan plan() = 0;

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
