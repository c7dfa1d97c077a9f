#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "read/options.h"
#include "read/source.h"

namespace outfeed {

// What to read. SQL is in the server's own dialect; its :NAME variables go as values, never as SQL text.
struct Selection {
  // Exactly one of these is set.
  std::optional<std::string> table;
  std::optional<Code> query;
  // All must hold. Each may start with WHERE.
  std::vector<Code> filters;
  // May start with ORDER BY.
  std::optional<Code> order;
  std::optional<uint64_t> limit;
};

// One read-only snapshot of a database. Several of its sources may be open at once, but only one is being read: from
// its first cut() until it ends or is destroyed.
class Database {
 public:
  virtual ~Database() = default;
  // Finds the columns and reads no row. SQL that the server refuses is a bad job, at its place. The source must not
  // outlive the database.
  virtual std::unique_ptr<Source> select(const Selection& selection, const ReadContext& context) = 0;
  // The tables and views that can be read.
  virtual std::vector<std::string> tables() = 0;
};

// Uses only `url` and `password`.
std::unique_ptr<Database> connect(const DatabaseOptions& options);

}  // namespace outfeed
