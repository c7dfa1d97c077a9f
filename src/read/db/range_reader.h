#pragma once

#include <memory>
#include <string>
#include <vector>

#include "read/db/row_cursor.h"

namespace outfeed {

// The rows of a plan's ranges, in order. The ranges are dealt out to the connections in turn. Their libraries block, so
// each has a thread, which stays at most a few megabytes ahead however long the values are.
class RangeReader {
 public:
  // `name` is what messages call the rows, which are `width` columns wide.
  RangeReader(ReadPlan plan, const std::string& name, size_t width, size_t chunk_bytes);
  ~RangeReader();

  // Gives the empty chunk the next rows, and returns false if none follow them. Throws what their reading threw.
  bool next(FetchedChunk& chunk);
  double progress() const { return static_cast<double>(current_) / static_cast<double>(ranges_); }

 private:
  class Lane;

  const size_t ranges_;
  size_t current_ = 0;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace outfeed
