#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "read/db/mysql_connection.h"
#include "read/db/mysql_values.h"
#include "read/db/row_cursor.h"

namespace outfeed {

// A prepared statement, which must not outlive its connection. Its failures are ServerErrors.
class MysqlStatement {
 public:
  MysqlStatement(MysqlConnection& connection, const std::string& sql);

  MYSQL_STMT* get() const { return handle_.get(); }
  void check(int status) const;
  // They last until the statement is run.
  std::span<const MYSQL_FIELD> fields();

 private:
  std::unique_ptr<MYSQL_STMT, my_bool (*)(MYSQL_STMT*)> handle_;
  MysqlResult description_ = {nullptr, mysql_free_result};
};

// Runs a statement, whose rows are added to a chunk's bytes for decode_mysql_rows(), and sets `wires`.
std::unique_ptr<RowCursor> open_mysql_cursor(MysqlConnection& connection, const std::string& sql,
                                             const std::vector<Variable>& parameters, std::vector<MysqlWire>& wires);

}  // namespace outfeed
