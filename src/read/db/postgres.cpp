#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "base/text.h"
#include "read/db/postgres_copy.h"
#include "read/db/postgres_session.h"
#include "read/db/postgres_values.h"
#include "read/db/row_source.h"
#include "read/db/sql_database.h"

namespace outfeed {
namespace {

// What a query's dates and times mean does not depend on the server's own zone. The server's parallel plans mix up the
// rows of a table.
std::string postgres_settings(PostgresConnection& connection, const Query& query, const ReadContext& context) {
  return fmt::format("SET LOCAL TimeZone = {}; SET LOCAL max_parallel_workers_per_gather = {}",
                     connection.literal(context.variables.clock().data_zone.name()),
                     query.scanned_table() ? "0" : "DEFAULT");
}

// Each connection has its own idea of now, and any function may ask for it.
bool may_read_clock(const Query& query, const std::string& planned_filter) {
  for (size_t at = 1; at < planned_filter.size(); ++at) {
    if (planned_filter[at] == '(' && planned_filter[at - 1] != '(' && planned_filter[at - 1] != ' ') return true;
  }
  const std::string text = lower_case(query.text() + planned_filter);
  return std::ranges::any_of(std::array{"current_", "localtime", "'now", "'today", "'tomorrow", "'yesterday"},
                             [&](const char* word) { return text.find(word) != std::string::npos; });
}

class PostgresSource final : public RowSource {
 public:
  PostgresSource(PostgresSession& session, const Query& query, std::vector<Column> columns,
                 std::vector<PostgresWire> wires, const ReadContext& context)
      : RowSource(query, std::move(columns), context), session_(session), wires_(std::move(wires)) {}

  void decode(Chunk& chunk) override {
    const auto& rows = static_cast<const RowChunk&>(chunk);
    chunk.batch.reset(schema().size());
    decode_postgres_rows(rows.bytes, rows.rows, fields_, zone(), chunk.batch);
  }

  std::optional<double> progress() const override {
    const double done = progress_;
    return done < 0 ? std::nullopt : std::optional(done);
  }

 private:
  // More would wait for the one thread that receives.
  static constexpr size_t kMostConnections = 8;
  static constexpr size_t kPageBytes = 8192;
  static constexpr size_t kChunksInRange = 16;

  void start() override {
    for (const size_t column : used_columns()) {
      fields_.push_back({column, wires_[column]});
      expressions_.push_back(postgres_expression(fmt::format("c{}", column), wires_[column]));
    }
    PostgresConnection& leader = session_.leader();
    const std::string settings = postgres_settings(leader, query(), context());
    leader.run(settings);

    std::vector<PostgresConnection*> connections = {&leader};
    if (query().scanned_table() && context().threads > 1 && !context().sampling) {
      pages_in_range_ = std::max<size_t>(kChunksInRange * context().chunk_bytes / kPageBytes, 1);
      const size_t ranges = pages_to_share() / pages_in_range_;
      connections = session_.readers(std::min({static_cast<size_t>(context().threads), kMostConnections, ranges}),
                                     *query().scanned_table(), settings);
      if (connections.size() > 1) ranges_ = ranges;
    }
    context().reporter.trace(
        fmt::format("reading {} on {}", query().name(), counted(connections.size(), "connection")));
    reader_.emplace(connections, ranges_, [this](size_t range) { return statement_for(range); });
  }

  // The pages of the table if reading them in ranges gives what the plain query gives, in the same order and for no
  // more work; else 0. Views, partitions, child tables, indexes and subqueries all show in the plan.
  size_t pages_to_share() {
    constexpr int kHasRangeScans = 140000;
    PostgresConnection& leader = session_.leader();
    if (leader.server_version() < kHasRangeScans) return 0;
    const PostgresResult plan = leader.run("EXPLAIN (COSTS OFF) " + query().text());
    if (plan.rows() > 2 || !plan.text(0, 0).starts_with("Seq Scan on ")) return 0;
    if (plan.rows() == 2 && may_read_clock(query(), plan.text(1, 0))) return 0;
    const PostgresResult size = leader.run(fmt::format(R"(
        SELECT pg_relation_size(c.oid) / current_setting('block_size')::bigint
        FROM pg_class c JOIN pg_am a ON a.oid = c.relam
        WHERE c.oid = {}::regclass AND a.amname = 'heap' AND NOT c.relhassubclass
          AND has_table_privilege(c.oid, 'SELECT') AND current_setting('enable_tidscan')::boolean)",
                                                       leader.literal(*query().scanned_table())));
    return size.rows() == 0 ? 0 : std::stoull(size.text(0, 0));
  }

  std::string statement_for(size_t range) const {
    if (ranges_ == 1) return projected(query().text(), schema().size(), expressions_);
    std::string pages = fmt::format("ctid >= '({},0)'", range * pages_in_range_);
    if (range + 1 < ranges_) pages += fmt::format(" AND ctid < '({},0)'", (range + 1) * pages_in_range_);
    return projected(query().narrowed(pages), schema().size(), expressions_);
  }

  bool fetch(RowChunk& chunk) override {
    if (ranges_ > 1) progress_ = static_cast<double>(reader_->finished()) / static_cast<double>(ranges_);
    for (;;) {
      const size_t before = chunk.bytes.size();
      if (!reader_->read_tuple(chunk.bytes)) return false;
      if (!end_row(chunk, chunk.bytes.size() - before)) return true;
    }
  }

  PostgresSession& session_;
  const std::vector<PostgresWire> wires_;
  std::vector<PostgresField> fields_;
  std::vector<std::string> expressions_;
  size_t ranges_ = 1;
  size_t pages_in_range_ = 0;
  std::optional<CopyReader> reader_;
  std::atomic<double> progress_ = -1;
};

class PostgresDatabase final : public SqlDatabase {
 public:
  explicit PostgresDatabase(PostgresLogin login) : session_(std::move(login)) {}

  std::optional<ServerTime> server_time() const override { return session_.server_time(); }

 private:
  const SqlDialect& dialect() const override {
    static constexpr SqlDialect kDialect = {.postgres_quoting = true};
    return kDialect;
  }

  std::unique_ptr<Source> open(const Query& query, const ReadContext& context) override {
    PostgresConnection& leader = session_.leader();
    const PostgresResult description = leader.describe(query.text());
    // No one can now change or empty the tables.
    leader.keep_locks();
    PGresult* const fields = description.get();
    if (PQnparams(fields) > 0) throw stray_parameter();
    std::vector<Column> columns;
    std::vector<PostgresWire> wires;
    for (int index = 0; index < PQnfields(fields); ++index) {
      columns.push_back(postgres_column(PQfname(fields, index), PQftype(fields, index), PQfmod(fields, index)));
      wires.push_back(postgres_wire(PQftype(fields, index)));
    }
    return std::make_unique<PostgresSource>(session_, query, std::move(columns), std::move(wires), context);
  }

  std::vector<TableName> list_tables() override {
    const PostgresResult found = session_.leader().run(R"(
        SELECT n.nspname, c.relname, pg_table_is_visible(c.oid)
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$)')");
    std::vector<TableName> tables(found.rows());
    for (int row = 0; row < found.rows(); ++row) {
      tables[row] = {found.text(row, 0), found.text(row, 1), found.text(row, 2) == "t"};
    }
    return tables;
  }

  // COPY takes no parameters. A bare constant takes the type that its place calls for, but a time needs its own, or
  // :now - interval '1 day' would read it as an interval.
  std::string write_variable(const VariableUse& use, std::vector<Variable>& /*parameters*/) override {
    const std::string constant =
        failing_as("cannot send a variable", [&] { return session_.leader().literal(use.value.text); });
    return is_temporal(use.value.type) ? fmt::format("{}::{}", constant, type_name(use.value.type)) : constant;
  }

  PostgresSession session_;
};

}  // namespace

std::unique_ptr<Database> connect_postgres(const std::string& address, const std::optional<std::string>& password) {
  const std::string url = "postgresql:" + address;
  char* complaint = nullptr;
  PQconninfoOption* const parsed = PQconninfoParse(url.c_str(), &complaint);
  // What follows a colon or a quote is part of the URL, which may be part of a password that was not escaped.
  const std::string reason = complaint == nullptr ? "" : std::string(complaint, std::strcspn(complaint, ":\""));
  PQfreemem(complaint);
  PQconninfoFree(parsed);
  if (parsed == nullptr) {
    throw Error::bad_setting("url", fmt::format("`url` is not a PostgreSQL URL: {}", trimmed(reason)),
                             "write postgresql://USER@HOST:PORT/DATABASE");
  }
  return std::make_unique<PostgresDatabase>(PostgresLogin{url, password});
}

}  // namespace outfeed
