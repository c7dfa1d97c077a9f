#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "read/db/fetched_source.h"
#include "read/db/mysql_connection.h"
#include "read/db/sql_database.h"
#include "read/db/waiting.h"
#include "value/value.h"

// Rows come from prepared statements, whose binary form keeps every digit of a FLOAT and spares the server its
// formatting.

namespace outfeed {
namespace {

// How a column's values are received.
enum class MysqlWire : uint8_t { text, binary, integer, natural, bits, single, real, date, time, datetime, instant };

MysqlWire mysql_wire(const MYSQL_FIELD& field) {
  constexpr unsigned kBinaryCharset = 63;
  switch (field.type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG:
      if ((field.flags & ZEROFILL_FLAG) != 0) return MysqlWire::text;
      return (field.flags & UNSIGNED_FLAG) != 0 ? MysqlWire::natural : MysqlWire::integer;
    case MYSQL_TYPE_BIT: return MysqlWire::bits;
    case MYSQL_TYPE_FLOAT: return MysqlWire::single;
    case MYSQL_TYPE_DOUBLE: return MysqlWire::real;
    case MYSQL_TYPE_DATE: return MysqlWire::date;
    case MYSQL_TYPE_TIME: return MysqlWire::time;
    case MYSQL_TYPE_DATETIME: return MysqlWire::datetime;
    case MYSQL_TYPE_TIMESTAMP: return MysqlWire::instant;
    case MYSQL_TYPE_YEAR:
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
    case MYSQL_TYPE_JSON: return MysqlWire::text;
    default: return field.charsetnr == kBinaryCharset ? MysqlWire::binary : MysqlWire::text;
  }
}

// MariaDB's JSON is text with a mark.
bool is_mysql_json(const MYSQL_FIELD& field) {
  MARIADB_CONST_STRING format = {};
  mariadb_field_attr(&format, &field, MARIADB_FIELD_ATTR_FORMAT_NAME);
  return field.type == MYSQL_TYPE_JSON || std::string_view(format.str, format.length) == "json";
}

Column mysql_column(const MYSQL_FIELD& field) {
  constexpr int kBytesInCharacter = 4;
  const auto column = [&](Type type, std::optional<int> size = {}) {
    return declared_column(field.name, type, size, std::min<int>(field.decimals, is_temporal(type) ? 6 : kMaxDigits));
  };
  const int length = static_cast<int>(std::min<unsigned long>(field.length, INT32_MAX / 2));
  const bool has_size = (field.flags & BLOB_FLAG) == 0 && field.type != MYSQL_TYPE_JSON && length > 0;
  switch (field.type) {
    case MYSQL_TYPE_NULL: return column(Type::untyped);
    case MYSQL_TYPE_YEAR: return column(Type::integer, length);
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
      // The length counts the point and the sign.
      return column(Type::decimal,
                    length - (field.decimals > 0 ? 1 : 0) - ((field.flags & UNSIGNED_FLAG) == 0 ? 1 : 0));
    default: break;
  }
  switch (mysql_wire(field)) {
    case MysqlWire::integer:
    case MysqlWire::natural: return column(Type::integer, length);
    case MysqlWire::bits: return column(Type::integer, count_digits((Uint128{1} << std::min(length, 64)) - 1));
    case MysqlWire::single:
    case MysqlWire::real: return column(Type::floating);
    case MysqlWire::date: return column(Type::date);
    case MysqlWire::time: return column(Type::time);
    case MysqlWire::datetime: return column(Type::timestamp);
    case MysqlWire::instant: return column(Type::timestamptz);
    case MysqlWire::binary: return has_size ? column(Type::binary, length) : column(Type::binary);
    case MysqlWire::text: break;
  }
  if ((field.flags & ZEROFILL_FLAG) != 0) return column(Type::integer, length);
  Column text = has_size ? column(Type::text, length / kBytesInCharacter) : column(Type::text);
  text.is_json = is_mysql_json(field);
  return text;
}

// Where the library puts one column of the row.
struct MysqlSlot {
  MysqlWire wire;
  unsigned decimals;
  my_bool is_null;
  unsigned long size;
  union {
    int64_t integer;
    float single;
    double real;
    MYSQL_TIME moment;
    // Longer values are asked for again.
    std::array<char, 512> bytes;
  };

  enum_field_types buffer_type() const {
    switch (wire) {
      case MysqlWire::integer:
      case MysqlWire::natural: return MYSQL_TYPE_LONGLONG;
      case MysqlWire::single: return MYSQL_TYPE_FLOAT;
      case MysqlWire::real: return MYSQL_TYPE_DOUBLE;
      case MysqlWire::date: return MYSQL_TYPE_DATE;
      case MysqlWire::time: return MYSQL_TYPE_TIME;
      case MysqlWire::datetime:
      case MysqlWire::instant: return MYSQL_TYPE_DATETIME;
      default: return MYSQL_TYPE_STRING;
    }
  }
};

// A zero date or a time past a day, as the server prints it.
[[gnu::cold]] std::string printed_mysql_moment(const MysqlSlot& slot) {
  const MYSQL_TIME& moment = slot.moment;
  std::string date = fmt::format("{:04}-{:02}-{:02}", moment.year, moment.month, moment.day);
  if (slot.wire == MysqlWire::date) return date;
  const std::string fraction = fmt::format(".{:06}", moment.second_part);
  return fmt::format("{}{:02}:{:02}:{:02}{}", slot.wire != MysqlWire::time ? date + " " : (moment.neg != 0 ? "-" : ""),
                     moment.hour, moment.minute, moment.second,
                     fraction.substr(0, slot.decimals == 0 ? 0 : 1 + slot.decimals));
}

void add_mysql_moment(const MysqlSlot& slot, FetchedChunk& chunk) {
  const MYSQL_TIME& moment = slot.moment;
  const int64_t micros = moment.hour * kMicrosPerHour + moment.minute * kMicrosPerMinute +
                         moment.second * kMicrosPerSecond + static_cast<int64_t>(moment.second_part);
  const CivilDate date = {static_cast<int>(moment.year), static_cast<int>(moment.month), static_cast<int>(moment.day)};
  if (slot.wire == MysqlWire::time ? moment.neg != 0 || micros >= kMicrosPerDay : !is_valid(date)) [[unlikely]] {
    chunk.add_bytes(printed_mysql_moment(slot));
  } else if (slot.wire == MysqlWire::time) {
    chunk.add_integer(micros, Type::time);
  } else if (slot.wire == MysqlWire::date) {
    chunk.add_integer(days_from_civil(date), Type::date);
  } else {
    chunk.add_integer(days_from_civil(date) * kMicrosPerDay + micros,
                      slot.wire == MysqlWire::instant ? Type::timestamptz : Type::timestamp);
  }
}

void add_mysql_natural(uint64_t natural, FetchedChunk& chunk) {
  if (natural <= INT64_MAX) return chunk.add_integer(static_cast<int64_t>(natural));
  chunk.end_bytes(write_unsigned(natural, chunk.bytes.room(kMaxNumberSize)));
}

class MysqlStatement {
 public:
  MysqlStatement(MysqlConnection& connection, const std::string& sql)
      : handle_(mysql_stmt_init(connection.get()), mysql_stmt_close) {
    if (!handle_) throw std::bad_alloc();
    connection.abandon_stream();
    check(mysql_stmt_prepare(get(), sql.data(), sql.size()));
  }

  MYSQL_STMT* get() const { return handle_.get(); }
  void check(int status) const {
    if (status == 0) return;
    // An error that comes in the place of a row is kept on the connection.
    if (mysql_stmt_errno(get()) == 0) throw last_mysql_failure(get()->mysql);
    throw mysql_failure(mysql_stmt_errno(get()), mysql_stmt_sqlstate(get()), mysql_stmt_error(get()));
  }
  template <class Item>
  std::vector<Item> map_fields(Item (*item_of)(const MYSQL_FIELD&)) const {
    std::vector<Item> items(mysql_stmt_field_count(get()));
    if (items.empty()) return items;
    const MysqlResult result(mysql_stmt_result_metadata(get()), mysql_free_result);
    if (!result) throw std::bad_alloc();
    std::ranges::transform(std::span(mysql_fetch_fields(result.get()), items.size()), items.begin(), item_of);
    return items;
  }

 private:
  std::unique_ptr<MYSQL_STMT, my_bool (*)(MYSQL_STMT*)> handle_;
};

class MysqlCursor final : public RowCursor {
 public:
  MysqlCursor(MysqlConnection& connection, MysqlStatement statement, const std::vector<size_t>& columns)
      : connection_(connection), statement_(std::move(statement)), columns_(columns) {}

  ~MysqlCursor() override {
    if (connection_.streaming() == statement_.get()) connection_.abandon_stream();
  }

  void start(const std::vector<Variable>& parameters, size_t width) {
    std::vector<MYSQL_BIND> binds;
    for (const Variable& value : parameters) {
      binds.push_back({.buffer = const_cast<char*>(value.text.data()),
                       .buffer_length = value.text.size(),
                       .buffer_type = MYSQL_TYPE_STRING});
    }
    if (!binds.empty()) statement_.check(mysql_stmt_bind_param(statement_.get(), binds.data()));
    connection_.abandon_stream();
    statement_.check(mysql_stmt_execute(statement_.get()));
    connection_.set_streaming(statement_.get());

    // A column that is made from a parameter gets its type only now.
    slots_ = statement_.map_fields(
        +[](const MYSQL_FIELD& field) { return MysqlSlot{.wire = mysql_wire(field), .decimals = field.decimals}; });
    if (slots_.size() != width) throw ServerError("its columns have changed");
    binds.clear();
    for (MysqlSlot& slot : slots_) {
      binds.push_back({.length = &slot.size,
                       .is_null = &slot.is_null,
                       .buffer = &slot.bytes,
                       .buffer_length = slot.bytes.size(),
                       .buffer_type = slot.buffer_type(),
                       .is_unsigned = static_cast<my_bool>(slot.wire == MysqlWire::natural)});
    }
    statement_.check(mysql_stmt_bind_result(statement_.get(), binds.data()));
  }

  bool fetch_row(FetchedChunk& chunk) override {
    if (connection_.streaming() != statement_.get()) throw ServerError("another statement took its connection");
    const int status = mysql_stmt_fetch(statement_.get());
    if (status != 0 && status != MYSQL_DATA_TRUNCATED) [[unlikely]] {
      connection_.set_streaming(nullptr);
      if (status == MYSQL_NO_DATA) return false;
      statement_.check(status);
    }
    for (const size_t column : columns_) add_value(column, chunk);
    return true;
  }

 private:
  void add_value(size_t column, FetchedChunk& chunk) {
    const MysqlSlot& slot = slots_[column];
    if (slot.is_null != 0) return chunk.add_null();
    switch (slot.wire) {
      case MysqlWire::text: return add_bytes(column, Type::text, chunk);
      case MysqlWire::binary: return add_bytes(column, Type::binary, chunk);
      case MysqlWire::integer: return chunk.add_integer(slot.integer);
      case MysqlWire::natural: return add_mysql_natural(slot.integer, chunk);
      case MysqlWire::bits: {
        uint64_t bits = 0;
        for (const unsigned char byte : std::span(slot.bytes.data(), std::min(slot.size, sizeof bits)))
          bits = bits << 8 | byte;
        return add_mysql_natural(bits, chunk);
      }
      // As a double it would show digits that it never had.
      case MysqlWire::single: return chunk.end_bytes(write_float(slot.single, chunk.bytes.room(kMaxNumberSize)));
      case MysqlWire::real: return chunk.add_real(slot.real);
      default: return add_mysql_moment(slot, chunk);
    }
  }

  void add_bytes(size_t column, Type type, FetchedChunk& chunk) {
    const MysqlSlot& slot = slots_[column];
    if (slot.size <= slot.bytes.size()) return chunk.add_bytes({slot.bytes.data(), slot.size}, type);
    char* const to = chunk.bytes.room(slot.size + 1);
    MYSQL_BIND whole = {.buffer = to, .buffer_length = slot.size, .buffer_type = MYSQL_TYPE_STRING};
    statement_.check(mysql_stmt_fetch_column(statement_.get(), &whole, column, 0));
    chunk.end_bytes(to + slot.size, type);
  }

  MysqlConnection& connection_;
  MysqlStatement statement_;
  const std::vector<size_t>& columns_;
  std::vector<MysqlSlot> slots_;
};

class MysqlSource final : public FetchedSource {
 public:
  MysqlSource(MysqlConnection& connection, MysqlStatement statement, const Query& query, const ReadContext& context)
      : FetchedSource(query, statement.map_fields(mysql_column), context),
        connection_(connection),
        statement_(std::move(statement)) {}

 private:
  // The server cannot share a snapshot between connections.
  ReadPlan plan() override {
    return {{[this](size_t) {
      auto cursor = std::make_unique<MysqlCursor>(connection_, std::move(statement_), used_columns());
      cursor->start(query().parameters(), schema().size());
      return cursor;
    }}};
  }

  MysqlConnection& connection_;
  MysqlStatement statement_;
};

class MysqlDatabase final : public SqlDatabase {
 public:
  explicit MysqlDatabase(const MysqlLogin& login)
      : connection_(login), watch_([this] {
          if (!std::exchange(cancelled_, true)) connection_.cancel();
          connection_.hang_up();
        }) {
    const auto facts = connection_
                           .run(
                               "SELECT unix_timestamp(), timestampdiff(SECOND, utc_timestamp(), now()), "
                               "find_in_set('NO_BACKSLASH_ESCAPES', @@sql_mode)")
                           .at(0);
    time_ = {.now = absl::FromUnixSeconds(std::stoll(facts[0])), .utc_offset = std::stoi(facts[1])};
    dialect_.backslash_escapes = facts[2] == "0";
    // In UTC no TIMESTAMP is ambiguous. The limits would cut a slow or long export short.
    connection_.run(
        fmt::format("SET NAMES utf8mb4, time_zone = '+00:00', sql_select_limit = {0}, max_join_size = {0}, "
                    "net_write_timeout = {1}, wait_timeout = {1}, {2} = 0",
                    UINT64_MAX, kWeekSeconds,
                    mariadb_connection(connection_.get()) != 0 ? "max_statement_time" : "max_execution_time"));
    connection_.run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    connection_.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
  }

  std::optional<ServerTime> server_time() const override { return time_; }

 private:
  static constexpr int kWeekSeconds = 7 * 24 * 3600;

  const SqlDialect& dialect() const override { return dialect_; }

  std::unique_ptr<Source> open(const Query& query, const ReadContext& context) override {
    MysqlStatement statement(connection_, query.text());
    if (mysql_stmt_param_count(statement.get()) != query.parameters().size()) throw stray_parameter();
    return std::make_unique<MysqlSource>(connection_, std::move(statement), query, context);
  }

  std::vector<TableName> list_tables() override {
    std::vector<TableName> tables;
    for (const std::vector<std::string>& row : connection_.run(R"(
        SELECT table_schema, table_name, table_schema = database() FROM information_schema.tables
        WHERE table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys'))")) {
      tables.push_back({row[0], row[1], row[2] == "1"});
    }
    return tables;
  }

  MysqlConnection connection_;
  SqlDialect dialect_ = {.name_quote = '`', .backtick_names = true, .mysql_comments = true, .drops_inner_order = true};
  ServerTime time_;
  bool cancelled_ = false;
  InterruptWatch watch_;
};

}  // namespace

std::unique_ptr<Database> connect_mysql(const std::string& address, const std::optional<std::string>& password) {
  return std::make_unique<MysqlDatabase>(MysqlLogin(address, password));
}

}  // namespace outfeed
