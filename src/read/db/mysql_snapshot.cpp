#include "read/db/mysql_snapshot.h"

#include <fmt/core.h>

#include "read/db/followers.h"

namespace outfeed {
namespace {

// In UTC no TIMESTAMP is ambiguous. The limits would cut a slow or long export short.
void begin_mysql_snapshot(MysqlConnection& connection) {
  constexpr int kWeekSeconds = 7 * 24 * 3600;
  connection.run(
      fmt::format("SET NAMES utf8mb4, time_zone = '+00:00', sql_select_limit = {0}, max_join_size = {0}, "
                  "net_write_timeout = {1}, wait_timeout = {1}, {2} = 0",
                  UINT64_MAX, kWeekSeconds, connection.is_mariadb() ? "max_statement_time" : "max_execution_time"));
  connection.run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
  connection.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
}

std::optional<std::string> mysql_status(MysqlConnection& connection, std::string_view name) {
  const auto rows = connection.run(fmt::format("SHOW GLOBAL STATUS LIKE '{}'", name));
  return rows.empty() ? std::nullopt : std::optional(rows[0].at(1));
}

// It goes up when a transaction first writes, and again when that starts to commit.
std::optional<std::string> transaction_counter(MysqlConnection& connection) {
  return mysql_status(connection, "Innodb_max_trx_id");
}

// Replication, Galera and events commit on threads that are not clients'.
bool runs_alone(MysqlConnection& connection) {
  return mysql_status(connection, "Threads_running") == "1" && mysql_status(connection, "Slaves_running") == "0" &&
         connection.run("SHOW GLOBAL VARIABLES WHERE Variable_name IN ('wsrep_on', 'event_scheduler') AND Value = 'ON'")
             .empty();
}

}  // namespace

MysqlSnapshot::MysqlSnapshot(const MysqlLogin& login) : login_(login), leader_(login) {
  const auto facts = leader_
                         .run(
                             "SELECT unix_timestamp(), timestampdiff(SECOND, utc_timestamp(), now()), "
                             "find_in_set('NO_BACKSLASH_ESCAPES', @@sql_mode)")
                         .at(0);
  time_ = {.now = absl::FromUnixSeconds(std::stoll(facts[0])), .utc_offset = std::stoi(facts[1])};
  backslash_escapes_ = facts[2] == "0";
  if (leader_.is_mariadb()) quiet_at_ = transaction_counter(leader_);
  if (quiet_at_ && !runs_alone(leader_)) quiet_at_.reset();
  begin_mysql_snapshot(leader_);
}

std::vector<std::shared_ptr<MysqlConnection>> MysqlSnapshot::followers(size_t count, const std::string& table) {
  auto ready = open_followers<MysqlConnection>(count, login_, [&](MysqlConnection& follower) {
    begin_mysql_snapshot(follower);
    // Behind an ALTER TABLE, which itself waits for the leader, it would wait for ever.
    follower.run(fmt::format("SET STATEMENT lock_wait_timeout = 0 FOR SELECT 1 FROM {} LIMIT 0", table));
  });
  if (!ready.empty() && transaction_counter(leader_) != quiet_at_) {
    quiet_at_.reset();
    ready.clear();
  }
  return ready;
}

}  // namespace outfeed
