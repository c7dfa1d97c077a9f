#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"
#include "read/db/fetched_source.h"
#include "read/db/odbc_connection.h"
#include "read/db/postgres_connection.h"
#include "read/db/server_error.h"
#include "read/db/sql_database.h"

// Every value but binary is asked for as text, which keeps all the digits of a decimal.

namespace outfeed {
namespace {

struct OdbcField {
  Column column;
  SQLSMALLINT c_type = SQL_C_WCHAR;
  // In characters, or 0 when it is unknown or unbounded.
  size_t longest = 0;
};

Type odbc_type(SQLSMALLINT sql_type, const std::string& type_name) {
  // psqlODBC reports these as text and as a plain timestamp.
  if (type_name == "bool") return Type::boolean;
  if (type_name == "timestamptz") return Type::timestamptz;
  if (type_name == "money") return Type::decimal;
  switch (sql_type) {
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT: return Type::integer;
    case SQL_NUMERIC:
    case SQL_DECIMAL: return Type::decimal;
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE: return Type::floating;
    case SQL_BIT: return Type::boolean;
    case SQL_TYPE_DATE: return Type::date;
    case SQL_TYPE_TIME: return Type::time;
    case SQL_TYPE_TIMESTAMP: return Type::timestamp;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return Type::binary;
    default: return Type::text;
  }
}

OdbcField odbc_field(const OdbcStatement& statement, size_t index) {
  constexpr SQLULEN kLongestBounded = 1 << 20;
  SQLSMALLINT sql_type = 0;
  SQLULEN size = 0;
  SQLSMALLINT scale = 0;
  std::array<SQLWCHAR, 1024> name = {};
  statement.check(SQLDescribeColW(statement.get(), index + 1, name.data(), name.size(), nullptr, &sql_type, &size,
                                  &scale, nullptr));
  const std::string type_name = lower_case(statement.text_attribute(index, SQL_DESC_TYPE_NAME));
  const Type type = odbc_type(sql_type, type_name);
  const bool is_long = sql_type == SQL_LONGVARCHAR || sql_type == SQL_WLONGVARCHAR || sql_type == SQL_LONGVARBINARY;
  const bool has_size = !is_long && size > 0 && size <= kLongestBounded;
  // An integer's size leaves out its sign.
  const std::optional<int> declared =
      has_size ? std::optional<int>(size + (type == Type::integer ? 1 : 0)) : std::nullopt;

  OdbcField field = {declared_column(to_narrow(name), type, declared, scale)};
  field.column.is_json = type_name.starts_with("json");
  if (type != Type::text) field.c_type = type == Type::binary ? SQL_C_BINARY : SQL_C_CHAR;
  constexpr size_t kLongestScalar = 64;
  field.longest = type == Type::text || type == Type::binary ? declared.value_or(0) : kLongestScalar;
  return field;
}

std::vector<OdbcField> odbc_fields(const OdbcStatement& statement) {
  SQLSMALLINT count = 0;
  statement.check(SQLNumResultCols(statement.get(), &count));
  std::vector<OdbcField> fields(count);
  for (size_t index = 0; index < fields.size(); ++index) fields[index] = odbc_field(statement, index);
  return fields;
}

// A prepared statement with its parameters.
class OdbcQuery : public OdbcStatement {
 public:
  OdbcQuery(OdbcConnection& connection, const std::string& sql, const std::vector<Variable>& parameters)
      : OdbcStatement(connection) {
    check(SQLPrepareW(get(), to_wide(sql).data(), SQL_NTS));
    SQLSMALLINT count = 0;
    check(SQLNumParams(get(), &count));
    if (static_cast<size_t>(count) != parameters.size()) throw stray_parameter();
    for (const Variable& parameter : parameters) {
      WideText& value = values_.emplace_back(to_wide(parameter.text));
      check(SQLBindParameter(get(), values_.size(), SQL_PARAM_INPUT, SQL_C_WCHAR, SQL_WVARCHAR, value.size(), 0,
                             value.data(), 0, nullptr));
    }
  }

 private:
  std::vector<WideText> values_;
};

class OdbcSource final : public FetchedSource {
 public:
  OdbcSource(OdbcConnection& connection, std::string sql, std::vector<OdbcField> fields, const Query& query,
             const ReadContext& context)
      : FetchedSource(query, columns_of(fields), context),
        connection_(connection),
        sql_(std::move(sql)),
        fields_(std::move(fields)) {}

 private:
  // One column of a block of rows.
  struct Binding {
    size_t stride = 0;
    Buffer bytes;
    std::vector<SQLLEN> sizes;
  };

  static std::vector<Column> columns_of(const std::vector<OdbcField>& fields) {
    std::vector<Column> columns(fields.size());
    std::ranges::transform(fields, columns.begin(), &OdbcField::column);
    return columns;
  }

  static size_t unit_of(const OdbcField& field) { return field.c_type == SQL_C_WCHAR ? sizeof(SQLWCHAR) : 1; }

  // Rows come in blocks, unless a value might not fit its place there and the driver cannot give it again.
  void start() override {
    statement_.emplace(connection_, sql_, query().parameters());
    constexpr SQLUINTEGER kRefetches = SQL_GD_BLOCK | SQL_GD_BOUND;
    const bool refetches = (connection_.mask_info(SQL_GETDATA_EXTENSIONS) & kRefetches) == kRefetches;
    const bool all_bounded = std::ranges::all_of(used_columns(), [&](size_t at) { return fields_[at].longest > 0; });
    if (refetches || all_bounded) bind_block(refetches);
    statement_->check(SQLExecute(statement_->get()));
  }

  void bind_block(bool refetches) {
    constexpr size_t kUsualLength = 255;
    constexpr size_t kBlockBytes = size_t{2} << 20;
    constexpr size_t kMostRows = 1000;
    bindings_.resize(fields_.size());
    size_t row_bytes = 1;
    for (const size_t column : used_columns()) {
      const OdbcField& field = fields_[column];
      const size_t length =
          field.longest == 0 || (refetches && field.longest > kUsualLength) ? kUsualLength : field.longest;
      // A character may take two units, and a terminator follows.
      bindings_[column].stride = (2 * length + 1) * unit_of(field);
      row_bytes += bindings_[column].stride;
    }
    statuses_.resize(std::clamp<size_t>(kBlockBytes / row_bytes, 1, kMostRows));
    statement_->set(SQL_ATTR_ROW_ARRAY_SIZE, statuses_.size());
    statement_->set(SQL_ATTR_ROW_STATUS_PTR, statuses_.data());
    statement_->set(SQL_ATTR_ROWS_FETCHED_PTR, &block_rows_);
    for (const size_t column : used_columns()) {
      Binding& binding = bindings_[column];
      binding.sizes.resize(statuses_.size());
      statement_->check(SQLBindCol(statement_->get(), column + 1, fields_[column].c_type,
                                   binding.bytes.extend(binding.stride * statuses_.size()), binding.stride,
                                   binding.sizes.data()));
    }
  }

  bool fetch_row(FetchedChunk& chunk) override {
    if (bindings_.empty()) {
      if (!statement_->check(SQLFetch(statement_->get()))) return false;
      for (const size_t column : used_columns()) add_whole(column, chunk);
      return true;
    }
    if (++row_ >= block_rows_ && !fetch_block()) return false;
    for (const size_t column : used_columns()) {
      const Binding& binding = bindings_[column];
      const SQLLEN size = binding.sizes[row_];
      if (size == SQL_NULL_DATA) {
        chunk.add_null();
      } else if (size != SQL_NO_TOTAL && size + unit_of(fields_[column]) <= binding.stride) {
        add_value({binding.bytes.data() + row_ * binding.stride, static_cast<size_t>(size)}, column, chunk);
      } else {
        statement_->check(SQLSetPos(statement_->get(), row_ + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE));
        add_whole(column, chunk);
      }
    }
    return true;
  }

  bool fetch_block() {
    row_ = 0;
    if (!statement_->check(SQLFetch(statement_->get()))) return false;
    // A fetch counts as a success when only some of its rows failed.
    if (std::ranges::count(std::span(statuses_).first(block_rows_), SQL_ROW_ERROR) > 0) statement_->fail();
    return block_rows_ > 0;
  }

  void add_whole(size_t column, FetchedChunk& chunk) {
    if (!statement_->get_whole(column, fields_[column].c_type, whole_)) return chunk.add_null();
    add_value(whole_.view(), column, chunk);
  }

  void add_value(std::string_view bytes, size_t column, FetchedChunk& chunk) const {
    const SQLSMALLINT c_type = fields_[column].c_type;
    if (c_type != SQL_C_WCHAR) return chunk.add_bytes(bytes, c_type == SQL_C_BINARY ? Type::binary : Type::text);
    const size_t units = bytes.size() / sizeof(SQLWCHAR);
    chunk.end_bytes(
        write_narrow(reinterpret_cast<const SQLWCHAR*>(bytes.data()), units, chunk.bytes.room(3 * units + 1)));
  }

  OdbcConnection& connection_;
  const std::string sql_;
  const std::vector<OdbcField> fields_;
  // Empty when rows come one at a time.
  std::vector<Binding> bindings_;
  std::vector<SQLUSMALLINT> statuses_;
  SQLULEN block_rows_ = 0;
  size_t row_ = 0;
  Buffer whole_;
  std::optional<OdbcQuery> statement_;
};

// psqlODBC turns 'infinity' into a date, drops offsets and is slow to convert, so the server is asked for these as
// text.
std::string with_exact_postgres_values(const Query& query, const std::vector<OdbcField>& fields) {
  std::vector<std::string> expressions;
  for (const OdbcField& field : fields) {
    const Type type = field.column.type;
    const char* cast = type == Type::decimal                        ? "::numeric::text"
                       : type == Type::binary || type == Type::text ? ""
                                                                    : "::text";
    expressions.push_back(fmt::format("c{}{}", expressions.size(), cast));
  }
  return projected(query.text(), fields.size(), expressions);
}

class OdbcDatabase final : public SqlDatabase {
 public:
  OdbcDatabase(const std::string& settings, const std::optional<std::string>& password)
      : connection_(settings, password), is_postgres_(connection_.is_postgres_driver()) {
    const std::string product = lower_case(connection_.text_info(SQL_DBMS_NAME));
    const bool is_mysql = product == "mysql" || product == "mariadb";
    dialect_ = {.name_quote = is_mysql ? '`' : '"',
                .backtick_names = is_mysql,
                .bracket_names = product == "microsoft sql server" || product == "sqlite",
                .backslash_escapes = is_mysql,
                .postgres_quoting = is_postgres_,
                .mysql_comments = is_mysql,
                .has_limit = is_mysql || is_postgres_,
                .drops_inner_order = is_mysql};
    if (is_postgres_) connection_.run("SET TRANSACTION READ ONLY;" + postgres_fixed_settings() + "SELECT 1");
  }

 private:
  const SqlDialect& dialect() const override { return dialect_; }

  std::unique_ptr<Source> open(const Query& query, const ReadContext& context) override {
    std::vector<OdbcField> fields = odbc_fields(OdbcQuery(connection_, query.text(), query.parameters()));
    std::string sql = query.text();
    if (is_postgres_) {
      connection_.run("SET LOCAL TimeZone = " + sql_quoted(context.variables.clock().data_zone.name(), '\''));
      sql = with_exact_postgres_values(query, fields);
    }
    return std::make_unique<OdbcSource>(connection_, std::move(sql), std::move(fields), query, context);
  }

  std::vector<TableName> list_tables() override {
    const OdbcStatement statement(connection_);
    statement.check(
        SQLTablesW(statement.get(), nullptr, 0, nullptr, 0, nullptr, 0, to_wide("TABLE,VIEW").data(), SQL_NTS));
    std::vector<TableName> tables;
    while (statement.check(SQLFetch(statement.get()))) {
      TableName& table = tables.emplace_back(statement.get_text(1));
      table.name = statement.get_text(2);
      // ODBC does not say which schema is the default.
      table.in_default_schema = table.schema.empty() || table.schema == "public" || table.schema == "dbo" ||
                                equal_ignoring_case(table.schema, connection_.text_info(SQL_USER_NAME));
    }
    return tables;
  }

  OdbcConnection connection_;
  const bool is_postgres_;
  SqlDialect dialect_;
};

}  // namespace

std::unique_ptr<Database> connect_odbc(const std::string& address, const std::optional<std::string>& password) {
  return std::make_unique<OdbcDatabase>(address, password);
}

}  // namespace outfeed
