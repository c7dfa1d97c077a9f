#include "publish/job_state.h"

#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <chrono>

#include "base/file_system.h"
#include "publish/append_locks.h"
#include "publish/file_ranges.h"
#include "publish/staging_area.h"
#include "publish/state_database.h"
#include "publish/steps.h"
#include "publish/syncing.h"

namespace outfeed {
namespace {

constexpr int64_t kStateVersion = 1;
constexpr int64_t kRunsKept = 1000;
constexpr size_t kRecoveryLocks = 8;

constexpr const char* kStateSchema = R"(
BEGIN;
CREATE TABLE job (published_runs INTEGER NOT NULL);
INSERT INTO job VALUES (0);
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, run_number INTEGER, started TEXT NOT NULL, seconds REAL, status TEXT NOT NULL, error TEXT,
  log TEXT, rows_read INTEGER, rows_written INTEGER, rows_filtered INTEGER, rows_rejected INTEGER, folder TEXT);
CREATE TABLE run_files (
  run INTEGER, position INTEGER, path TEXT NOT NULL, rows INTEGER NOT NULL, bytes INTEGER NOT NULL,
  is_rejects INTEGER NOT NULL, PRIMARY KEY (run, position)) WITHOUT ROWID;
CREATE TABLE steps (
  position INTEGER PRIMARY KEY, run INTEGER NOT NULL, action INTEGER NOT NULL, staged TEXT NOT NULL,
  destination TEXT NOT NULL);
CREATE TABLE sequences (key TEXT, period TEXT, next INTEGER NOT NULL, PRIMARY KEY (key, period)) WITHOUT ROWID;
CREATE TABLE watermarks (
  export TEXT PRIMARY KEY, definition TEXT, watermark INTEGER, hold INTEGER NOT NULL, key_columns BLOB NOT NULL,
  value_columns BLOB NOT NULL, whole_source INTEGER NOT NULL, odd_stamps INTEGER NOT NULL,
  compacted_entries INTEGER NOT NULL, server_clock INTEGER NOT NULL, open_transactions BLOB NOT NULL);
CREATE TABLE ledger (
  id INTEGER PRIMARY KEY, export TEXT NOT NULL, latest INTEGER NOT NULL, count INTEGER NOT NULL, entries BLOB NOT NULL);
CREATE INDEX ledger_by_time ON ledger (export, latest, count);
CREATE TABLE deliveries (
  id INTEGER PRIMARY KEY, kind INTEGER, export TEXT, position INTEGER, identity TEXT, as_written TEXT, address TEXT,
  name TEXT, size INTEGER, sha256 TEXT, token TEXT, job TEXT, run INTEGER, time TEXT, rows INTEGER, copy TEXT,
  local_path TEXT, local_sha256 TEXT, local_encoding TEXT, keeps_local INTEGER, status INTEGER, is_repeat INTEGER,
  accepted INTEGER, staked INTEGER, error TEXT, removes_local INTEGER);
CREATE INDEX deliveries_by_file ON deliveries (run, local_path);
CREATE INDEX deliveries_unfinished ON deliveries (id) WHERE status < 2;
CREATE INDEX deliveries_to_remove ON deliveries (id) WHERE removes_local;
PRAGMA user_version = 1;
COMMIT;
)";

std::string lock_path_of(const std::string& state_path) { return state_path + "-lock"; }

int64_t steady_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// False for a file that has no tables yet.
bool has_state_schema(StateDatabase& database, const std::string& path) {
  const int64_t version = database.integer("PRAGMA user_version").value_or(0);
  if (version != 0 && version != kStateVersion) {
    throw Error::failed(
        fmt::format("{} has state format {}, and this program knows format {}", path, version, kStateVersion),
        "use the version of Outfeed that wrote it");
  }
  return version != 0;
}

const char* status_after(const Error* error, bool committed) {
  if (error == nullptr) return "done";
  if (committed && error->code() == ExitCode::unfinished) return "unfinished";
  return error->code() == ExitCode::interrupted ? "interrupted" : "failed";
}

}  // namespace

std::string JobState::path_for(const std::string& job_folder, const std::string& job_name,
                               const std::optional<std::string>& state_dir) {
  const std::string name = absl::StrReplaceAll(job_name, {{"%", "%25"}, {"/", "%2F"}});
  return path_in(state_dir.value_or(job_folder + ".outfeed"), name + ".sqlite");
}

std::unique_ptr<JobState> JobState::open(const std::string& path, Reporter& reporter) {
  make_synced_folders(folder_of(path));

  std::unique_ptr<JobState> state(new JobState(path));
  state->reporter_ = &reporter;
  state->lock_ = File::open(lock_path_of(path), O_RDWR | O_CREAT | O_APPEND);
  if (!try_claim(state->lock_)) throw Error::already_running("the job is already running: " + path + " is locked");
  state->database_ = std::make_unique<StateDatabase>(path, true);
  StateDatabase& database = *state->database_;
  // Only a run's commit has to reach the disk at once; begin_run() asks for that. The log is folded into the file at
  // the close, so that a large one does not come between the commit and the publishing.
  database.script("PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0");
  if (!has_state_schema(database, path)) {
    // With a write-ahead log, the history can be read during a run.
    database.script("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL");
    database.script(kStateSchema);
  }
  state->recover();
  state->read_run_number();
  return state;
}

std::unique_ptr<JobState> JobState::open_read_only(const std::string& path) {
  std::unique_ptr<JobState> state(new JobState(path));
  // A connection that could write, though it never does, removes SQLite's side files when it closes.
  if (file_status(path)) state->database_ = std::make_unique<StateDatabase>(path, false);
  if (!state->database_ || !has_state_schema(*state->database_, path)) {
    state->database_ = std::make_unique<StateDatabase>(":memory:", true);
    state->database_->script(kStateSchema);
  }
  state->database_->script("PRAGMA query_only = ON; BEGIN");
  state->read_run_number();
  return state;
}

JobState::JobState(std::string path) : path_(std::move(path)) {}

JobState::~JobState() = default;

void JobState::read_run_number() { run_number_ = database_->integer("SELECT published_runs FROM job").value_or(0) + 1; }

void JobState::recover() {
  std::vector<PublishStep> steps;
  for (StateQuery row = database_->query("SELECT action, staged, destination FROM steps ORDER BY position");
       row.next();) {
    steps.push_back({static_cast<IfExists>(row.integer(0)), row.text(1), row.text(2)});
  }
  if (!steps.empty()) {
    for (const PublishStep& step : steps) {
      if (link_status(folder_of(step.staged)) || link_status(step.destination)) continue;
      reporter_->warn(step.destination + " was committed by an earlier run, but has been removed with its folder");
    }
    AppendLocks locks(kRecoveryLocks, *reporter_);
    roll_forward(steps, locks);
    reporter_->warn("completed the publishing that an earlier run had committed");
  }
  database_->script("UPDATE runs SET status = 'killed' WHERE status = 'running'");

  const std::string noted = read_range(lock_, 0, lock_.size());
  bool cleared = true;
  // A last note with no terminator was cut short, and could be the start of other runs' names too.
  for (size_t start = 0, end = 0; (end = noted.find('\0', start)) != std::string::npos; start = end + 1) {
    try {
      clear_staged(noted.substr(start, end - start));
    } catch (const Error& error) {
      reporter_->warn(error.what());
      cleared = false;
    }
  }
  if (!noted.empty()) lock_.truncate(cleared ? 0 : noted.rfind('\0') + 1);
}

void JobState::note_staging(const std::string& prefix) { lock_.write(prefix + '\0'); }

int64_t JobState::next_sequence(const std::string& key, const std::string& period, int64_t start) {
  const auto [counter, is_new] = counters_.try_emplace({key, period}, start);
  if (is_new) {
    counter->second =
        database_->integer("SELECT next FROM sequences WHERE key = ? AND period = ?", key, period).value_or(start);
  }
  return counter->second++;
}

void JobState::begin_run(const std::string& started) {
  if (read_only()) return;
  began_ns_ = steady_nanoseconds();
  run_id_ = database_->integer("SELECT max(id) FROM runs").value_or(0) + 1;
  database_->execute("INSERT INTO runs (id, started, status) VALUES (?, ?, 'running')", run_id_, started);
  database_->script("PRAGMA synchronous = FULL; BEGIN IMMEDIATE");
  database_->execute("DELETE FROM runs WHERE id <= ?", run_id_ - kRunsKept);
  database_->execute("DELETE FROM run_files WHERE run <= ?", run_id_ - kRunsKept);
}

void JobState::check_transaction() const {
  if (!database_->in_transaction()) throw Error::failed("an earlier error lost this run's changes to " + path_);
}

void JobState::mark() {
  marked_counters_ = counters_;
  if (read_only()) return;
  check_transaction();
  database_->script("SAVEPOINT export");
}

void JobState::discard_since_mark() {
  counters_ = marked_counters_;
  if (read_only()) return;
  check_transaction();
  database_->script("ROLLBACK TO export");
}

void JobState::set_result(const RunResult& result) {
  if (read_only()) return;
  check_transaction();
  database_->execute(
      "UPDATE runs SET rows_read = ?, rows_written = ?, rows_filtered = ?, rows_rejected = ?, folder = ? WHERE id = ?",
      result.rows_read, result.rows_written, result.rows_filtered, result.rows_rejected, result.folder, run_id_);
  StateQuery insert = database_->query("INSERT INTO run_files VALUES (?, ?, ?, ?, ?, ?)");
  int64_t position = 0;
  for (const RecordedFile& file : result.files)
    insert.with(run_id_, ++position, file.path, file.rows, file.bytes, 0).next();
  for (const RecordedFile& file : result.rejects)
    insert.with(run_id_, ++position, file.path, file.rows, file.bytes, 1).next();
}

void JobState::commit(const std::vector<PublishStep>& steps, bool publishes) {
  check_transaction();
  StateQuery add_step = database_->query("INSERT INTO steps (run, action, staged, destination) VALUES (?, ?, ?, ?)");
  for (const PublishStep& step : steps) add_step.with(run_id_, step.action, step.staged, step.destination).next();
  StateQuery set_counter = database_->query("REPLACE INTO sequences VALUES (?, ?, ?)");
  for (const auto& [name, next] : counters_) set_counter.with(name.first, name.second, next).next();
  if (publishes) {
    database_->execute("UPDATE job SET published_runs = ?", run_number_);
    database_->execute("UPDATE runs SET run_number = ? WHERE id = ?", run_number_, run_id_);
  }
  database_->execute("UPDATE runs SET status = ? WHERE id = ?", steps.empty() ? "done" : "unfinished", run_id_);
  database_->script("COMMIT");
  committed_ = true;
}

// A commit that reported a failure may still be whole in the log, where a later opening would find it. A later commit
// that does reach the disk takes its place there.
bool JobState::rule_out_commit() {
  try {
    database_->roll_back();
    database_->execute("UPDATE runs SET status = 'failed' WHERE id = ?", run_id_);
    return !database_->integer("SELECT 1 FROM steps");
  } catch (const Error&) {
    return false;
  }
}

void JobState::roll_forward(const std::vector<PublishStep>& steps, AppendLocks& locks) {
  Publisher publisher(steps, locks, *reporter_);
  try {
    publisher.run();
    database_->script("PRAGMA synchronous = NORMAL; BEGIN");
    database_->script("UPDATE runs SET status = 'done' WHERE id = (SELECT run FROM steps); DELETE FROM steps; COMMIT");
  } catch (const Error& error) {
    publisher.undo_partial_appends();
    throw Error::unfinished("a run is committed, but its files are not all published: " + error.problem(),
                            "remove the cause and run the job again, which publishes them first");
  }
}

void JobState::end_run(const Error* error, const std::string& log) {
  if (read_only()) return;
  try {
    database_->roll_back();
    database_->script("PRAGMA synchronous = NORMAL");
    const double seconds = static_cast<double>(steady_nanoseconds() - began_ns_) / 1e9;
    database_->execute("UPDATE runs SET seconds = ?, status = ?, error = ?, log = ? WHERE id = ?", seconds,
                       status_after(error, committed_), error != nullptr ? error->what() : "", log, run_id_);
  } catch (const Error& failure) {
    reporter_->warn(fmt::format("this run is missing from the history: {}", failure.what()));
  }
}

std::vector<RunRecord> JobState::history(size_t most) {
  const auto lock = read_only() ? open_if_present(lock_path_of(path_), O_RDONLY) : std::nullopt;
  const bool live = !read_only() || (lock && is_claimed(*lock));
  std::vector<RunRecord> runs;
  StateQuery files =
      database_->query("SELECT path, rows, bytes, is_rejects FROM run_files WHERE run = ? ORDER BY position");
  StateQuery row = database_->query(
      "SELECT id, run_number, started, seconds, status, error, log, rows_read, rows_written, rows_filtered, "
      "rows_rejected, folder FROM runs ORDER BY id DESC LIMIT ?",
      most);
  const auto count = [](const StateQuery& from, int column) { return static_cast<uint64_t>(from.integer(column)); };
  while (row.next()) {
    RunRecord run = {.id = row.integer(0),
                     .started = row.text(2),
                     .seconds = row.real(3),
                     .status = row.text(4),
                     .error = row.text(5),
                     .log = row.text(6),
                     .result = {count(row, 7), count(row, 8), count(row, 9), count(row, 10)}};
    if (!row.is_null(1)) run.run_number = row.integer(1);
    if (run.status == "running" && !live) run.status = "killed";
    run.result.folder = row.text(11);
    for (files.with(run.id); files.next();) {
      std::vector<RecordedFile>& kind = files.integer(3) != 0 ? run.result.rejects : run.result.files;
      kind.push_back({files.text(0), count(files, 1), count(files, 2)});
    }
    runs.push_back(std::move(run));
  }
  return runs;
}

}  // namespace outfeed
