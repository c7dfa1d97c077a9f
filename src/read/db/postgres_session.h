#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "read/database.h"
#include "read/db/postgres_connection.h"

namespace outfeed {

// One snapshot of a database, and the connections that see it. Failures are ServerErrors.
class PostgresSession {
 public:
  explicit PostgresSession(PostgresLogin login);

  // The connection that took the snapshot.
  PostgresConnection& leader() { return leader_; }
  const std::optional<ServerTime>& server_time() const { return server_time_; }
  // Empty when the server would not export it.
  const std::string& snapshot() const { return snapshot_; }
  // Before anything is read: moves the leader into another session's snapshot.
  void join(const std::string& snapshot);

  // The leader and up to `count - 1` more, each of which has run `preparation`. There are fewer when the server refuses
  // that, a connection or the snapshot.
  std::vector<PostgresConnection*> readers(size_t count, const std::string& preparation);

 private:
  void read_clock();

  const PostgresLogin login_;
  PostgresConnection leader_;
  std::optional<ServerTime> server_time_;
  // Empty when no more connections can be had.
  std::string snapshot_;
  std::vector<std::unique_ptr<PostgresConnection>> followers_;
};

}  // namespace outfeed
