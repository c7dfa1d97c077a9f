#pragma once

#include <memory>
#include <string>
#include <vector>

#include "read/db/odbc_cursor.h"

namespace outfeed {

// One snapshot of PostgreSQL through psqlODBC. Left to itself that driver holds a whole result in memory, turns
// 'infinity' into a date, drops offsets, and spends longer on each value than the server does. So the server is asked
// to print each row as one value, and a table is read in page ranges on several connections.
class OdbcPostgres {
 public:
  explicit OdbcPostgres(OdbcLogin login);

  const std::shared_ptr<OdbcConnection>& leader() const { return leader_; }
  // `fields` are the query's, as the driver describes them.
  std::unique_ptr<Source> open(const Query& query, const std::vector<OdbcField>& fields, const ReadContext& context);
  // Up to `count` new connections that see the snapshot and have run `preparation`.
  std::vector<std::shared_ptr<OdbcConnection>> followers(size_t count, const std::string& preparation) const;

 private:
  void mark_json_columns(const Query& query, std::vector<Column>& columns) const;

  OdbcLogin login_;
  std::shared_ptr<OdbcConnection> leader_;
  // Empty when the server does not export it.
  std::string snapshot_;
};

}  // namespace outfeed
