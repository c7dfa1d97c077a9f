#include "read/db/postgres_session.h"

#include <absl/strings/str_split.h>

namespace outfeed {

PostgresSession::PostgresSession(PostgresLogin login) : login_(std::move(login)), leader_(login_) {
  read_clock();
  leader_.begin({});
  try {
    snapshot_ = leader_.run("SELECT pg_export_snapshot()").text(0, 0);
  } catch (const ServerError&) {
    // Reading needs only one connection. If that is what failed, this says so.
    leader_.begin({});
    leader_.run("SELECT 1");
  }
  leader_.keep_locks();
}

// Asked before the snapshot is taken, so a transaction that is open then is either seen here or begins after `now`.
void PostgresSession::read_clock() {
  try {
    const PostgresResult clock = leader_.run(R"(
        SELECT (extract(epoch FROM now()) * 1e6)::bigint, extract(timezone FROM now())::integer,
               (extract(epoch FROM least(min(xact_start), now())) * 1e6)::bigint,
               string_agg(virtualxid, ' ') FILTER (WHERE state IS NULL AND usesysid IS NOT NULL)
        FROM pg_stat_activity
          LEFT JOIN (SELECT pid, virtualxid FROM pg_locks WHERE locktype = 'virtualxid' AND granted) open USING (pid)
        WHERE datname = current_database() AND backend_type IS DISTINCT FROM 'autovacuum worker')");
    server_time_ = {.now = absl::FromUnixMicros(std::stoll(clock.text(0, 0))),
                    .utc_offset = std::stoi(clock.text(0, 1)),
                    .oldest_transaction = absl::FromUnixMicros(std::stoll(clock.text(0, 2))),
                    .hidden_transactions = absl::StrSplit(clock.text(0, 3), ' ', absl::SkipEmpty())};
  } catch (const ServerError&) {
    // Some servers hide pg_stat_activity, and only an incremental export needs it.
    server_time_.reset();
  }
}

void PostgresSession::join(const std::string& snapshot) {
  leader_.run("ROLLBACK");
  leader_.begin(snapshot_ = snapshot);
  // Behind an ALTER TABLE, which itself waits for the snapshot's owner, it would wait for ever.
  leader_.run("SET LOCAL lock_timeout = '10s'");
  leader_.keep_locks();
}

std::vector<PostgresConnection*> PostgresSession::readers(size_t count, const std::string& preparation) {
  std::vector<PostgresConnection*> ready = {&leader_};
  try {
    for (size_t index = 0; ready.size() < count; ++index) {
      if (index == followers_.size()) {
        if (snapshot_.empty()) break;
        auto follower = std::make_unique<PostgresConnection>(login_);
        follower->begin(snapshot_);
        follower->keep_locks();
        followers_.push_back(std::move(follower));
      }
      followers_[index]->run(preparation);
      ready.push_back(followers_[index].get());
    }
  } catch (const ServerError&) {
    snapshot_.clear();
  }
  return ready;
}

}  // namespace outfeed
