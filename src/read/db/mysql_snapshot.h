#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "read/database.h"
#include "read/db/mysql_connection.h"

namespace outfeed {

// One state of a server, and the connections that see it. Failures are ServerErrors.
//
// A snapshot cannot be handed to another connection. But two are the same if no commit was under way before the first
// and none began before the second, which MariaDB's counters can show with no lock and no privilege.
class MysqlSnapshot {
 public:
  explicit MysqlSnapshot(const MysqlLogin& login);

  MysqlConnection& leader() { return leader_; }
  const ServerTime& server_time() const { return time_; }
  bool backslash_escapes() const { return backslash_escapes_; }

  // Whether followers() may give any.
  bool may_be_shared() const { return quiet_at_.has_value(); }
  // Up to `count` new connections that may read `table`, or none unless they are sure to see what the leader sees.
  std::vector<std::shared_ptr<MysqlConnection>> followers(size_t count, const std::string& table);

 private:
  const MysqlLogin login_;
  MysqlConnection leader_;
  ServerTime time_;
  bool backslash_escapes_;
  // InnoDB's counter of transactions, if nothing was running just after it was read and before the leader began.
  std::optional<std::string> quiet_at_;
};

}  // namespace outfeed
