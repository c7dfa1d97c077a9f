#include "read/db/mysql_cursor.h"

#include "base/transformed.h"

namespace outfeed {
namespace {

// Gives each row as its packet. mysql_stmt_fetch() would take longer over it than all the rest of an export does.
class MysqlCursor final : public RowCursor {
 public:
  MysqlCursor(MysqlConnection& connection, const std::string& sql)
      : connection_(connection), statement_(connection, sql) {}

  ~MysqlCursor() override {
    if (connection_.streaming() == statement_.get()) connection_.abandon_stream();
  }

  void start(const std::vector<Variable>& parameters, std::vector<MysqlWire>& wires) {
    std::vector<MYSQL_BIND> binds;
    for (const Variable& value : parameters) {
      binds.push_back({.buffer = const_cast<char*>(value.text.data()),
                       .buffer_length = value.text.size(),
                       .buffer_type = MYSQL_TYPE_STRING});
    }
    if (!binds.empty()) statement_.check(mysql_stmt_bind_param(statement_.get(), binds.data()));
    statement_.check(mysql_stmt_execute(statement_.get()));
    connection_.set_streaming(statement_.get());

    wires = transformed(statement_.fields(), MysqlWire::of);
  }

  bool fetch_row(FetchedChunk& chunk) override {
    constexpr unsigned char kEndOfRows = 0xFE;
    if (connection_.streaming() != statement_.get()) throw ServerError("another statement took its connection");
    MYSQL* const server = connection_.get();
    const unsigned long size = mysql_net_read_packet(server);
    if (size != packet_error && *server->net.read_pos != kEndOfRows) [[likely]] {
      chunk.bytes.append({reinterpret_cast<const char*>(server->net.read_pos), size});
      return true;
    }
    // As the library would leave them.
    statement_.get()->state = MYSQL_STMT_FETCH_DONE;
    server->status = MYSQL_STATUS_READY;
    connection_.set_streaming(nullptr);
    if (size == packet_error) throw last_mysql_failure(server);
    return false;
  }

 private:
  MysqlConnection& connection_;
  MysqlStatement statement_;
};

}  // namespace

MysqlStatement::MysqlStatement(MysqlConnection& connection, const std::string& sql)
    : handle_(mysql_stmt_init(connection.get()), mysql_stmt_close) {
  if (!handle_) throw std::bad_alloc();
  connection.abandon_stream();
  check(mysql_stmt_prepare(get(), sql.data(), sql.size()));
}

void MysqlStatement::check(int status) const {
  if (status == 0) return;
  throw mysql_failure(mysql_stmt_errno(get()), mysql_stmt_sqlstate(get()), mysql_stmt_error(get()));
}

std::span<const MYSQL_FIELD> MysqlStatement::fields() {
  if (mysql_stmt_field_count(get()) == 0) return {};
  description_.reset(mysql_stmt_result_metadata(get()));
  if (!description_) throw std::bad_alloc();
  return {mysql_fetch_fields(description_.get()), mysql_num_fields(description_.get())};
}

std::unique_ptr<RowCursor> open_mysql_cursor(MysqlConnection& connection, const std::string& sql,
                                             const std::vector<Variable>& parameters, std::vector<MysqlWire>& wires) {
  auto cursor = std::make_unique<MysqlCursor>(connection, sql);
  cursor->start(parameters, wires);
  return cursor;
}

}  // namespace outfeed
