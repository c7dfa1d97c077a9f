#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "read/source.h"

// For reading one source in several processes, each of which opens it and narrows it to a slice.

namespace outfeed {

// A run of a source's records, in its own measure: bytes of a file, files of a glob or pages of a table.
struct Slice {
  uint64_t begin = 0;
  uint64_t end = 0;
  // Added to the numbers of its lines or rows.
  uint64_t lines_before = 0;

  // Set once it has been read to its end. What it adds to the next slice's `lines_before`.
  uint64_t lines = 0;
  // False when its end is inside a record, so that neither it nor the next slice holds the right rows.
  bool ends_between_records = true;
};

// A Source that may be read in slices. Neither function may follow its first cut().
class Sliceable {
 public:
  virtual ~Sliceable() = default;
  // Where up to `count` slices of about equal size begin, and then where the last ends. An edge may be a guess, which
  // reading the slice before it proves. Throws uncuttable().
  virtual std::vector<uint64_t> edges(size_t count) = 0;
  // The slice outlives the source.
  virtual void narrow(Slice& slice) = 0;
};

// A Database whose snapshot other processes can see, for as long as it lasts.
class SharedSnapshot {
 public:
  virtual ~SharedSnapshot() = default;
  // Not a secret. Throws uncuttable() if the server would not export it.
  virtual std::string snapshot() const = 0;
  // Before the first select(): gives up this database's own snapshot for another's.
  virtual void join(const std::string& snapshot) = 0;
};

// The bad setting of a job that workers cannot share.
inline Error uncuttable(std::string key, const std::string& reason) {
  return Error::bad_setting(std::move(key), "workers cannot share this export, because " + reason,
                            "change that, or run it without --launcher");
}

// Throws uncuttable().
inline Sliceable& sliceable(Source& source) {
  if (auto* found = dynamic_cast<Sliceable*>(&source)) return *found;
  throw uncuttable("path",
                   "its source is not a glob, a delimited file with no `skip_last`, or a table with no `flatten`");
}

// The edges of up to `count` even slices of `size` units.
inline std::vector<uint64_t> even_edges(uint64_t size, size_t count) {
  count = std::clamp<uint64_t>(size, 1, count);
  std::vector<uint64_t> edges;
  for (size_t index = 0; index <= count; ++index) edges.push_back(size / count * index + size % count * index / count);
  return edges;
}

}  // namespace outfeed
