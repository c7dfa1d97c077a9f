#pragma once

#include <functional>
#include <string>
#include <vector>

#include "read/db/postgres_connection.h"

namespace outfeed {

// The rows of several statements in order, as binary COPY tuples. The statements are dealt out to the connections in
// turn, so while one is being read the server works on those that follow. What they send ahead is held only up to a
// few megabytes each, however long the values are.
class CopyReader {
 public:
  CopyReader(const std::vector<PostgresConnection*>& connections, size_t statements,
             std::function<std::string(size_t index)> statement);

  // Appends one tuple, or returns false when every statement has ended well. Throws ServerError.
  bool read_tuple(Buffer& to);
  // The statements that have been read to their end.
  size_t finished() const { return current_; }

 private:
  struct Lane {
    PostgresConnection* connection;
    size_t bytes_ahead = 0;
    bool at_start = true;
  };

  void send(size_t index);
  void wait();

  std::vector<Lane> lanes_;
  const size_t statements_;
  const std::function<std::string(size_t)> statement_;
  size_t current_ = 0;
  Lane* lane_;
};

}  // namespace outfeed
