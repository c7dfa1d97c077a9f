#pragma once

#include <memory>
#include <string>
#include <vector>

#include "expr/variables.h"

struct sqlite3;
struct sqlite3_stmt;

namespace outfeed {

// A read-only connection, inside one read transaction for all of its life. One thread uses it at a time. Its waits and
// statements stop at Ctrl-C, and its failures are ServerErrors.
class SqliteConnection {
 public:
  explicit SqliteConnection(const std::string& path);

  // The first value of each row, as text.
  std::vector<std::string> values_of(const std::string& sql, const std::vector<Variable>& parameters = {});

 private:
  friend class SqliteStatement;
  [[noreturn]] void fail() const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

// It must not outlive its connection.
class SqliteStatement {
 public:
  // An `integer` or `floating` parameter is bound as a number, and any other as text.
  SqliteStatement(SqliteConnection& connection, const std::string& sql, const std::vector<Variable>& parameters);

  sqlite3_stmt* get() const { return handle_.get(); }
  // Returns false after the last row.
  bool step();

 private:
  SqliteConnection& connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

// Reading a database in WAL mode makes two files beside it, which a read-only connection cannot remove. This has
// SQLite remove them when it is destroyed, if they were not there when it was made and no one else is using them.
class WalTidier {
 public:
  explicit WalTidier(std::string path);
  ~WalTidier();

 private:
  bool has_log() const;

  const std::string path_;
  const bool had_log_;
};

}  // namespace outfeed
