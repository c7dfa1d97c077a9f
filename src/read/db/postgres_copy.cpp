#include "read/db/postgres_copy.h"

#include <fmt/core.h>
#include <poll.h>

#include "base/interrupt.h"

namespace outfeed {

CopyReader::CopyReader(const std::vector<PostgresConnection*>& connections, size_t statements,
                       std::function<std::string(size_t)> statement)
    : statements_(statements), statement_(std::move(statement)) {
  for (PostgresConnection* connection : connections) lanes_.push_back({connection});
  lane_ = lanes_.data();
  for (size_t index = 0; index < lanes_.size(); ++index) send(index);
}

void CopyReader::send(size_t index) {
  if (index >= statements_) return;
  Lane& lane = lanes_[index % lanes_.size()];
  lane = {lane.connection};
  lane.connection->start_copy(fmt::format("COPY ({}) TO STDOUT (FORMAT binary)", statement_(index)));
}

// A message is one tuple. The first also holds the header, and the last is a field count of -1.
bool CopyReader::read_tuple(Buffer& to) {
  using namespace std::string_view_literals;
  constexpr std::string_view kHeader = "PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0"sv;
  constexpr std::string_view kTrailer = "\xFF\xFF";
  const size_t start = to.size();
  bool has_looked = false;
  while (current_ < statements_) {
    switch (lane_->connection->take_copied(to)) {
      case PostgresConnection::Copied::message:
        if (std::exchange(lane_->at_start, false)) [[unlikely]] {
          if (!to.view().substr(start).starts_with(kHeader)) throw ServerError("the server's COPY format is unknown");
          to.set_end(std::copy(to.data() + start + kHeader.size(), to.end(), to.data() + start));
        }
        if (to.size() > start && to.view().substr(start) != kTrailer) [[likely]] {
          return true;
        }
        to.resize(start);
        break;
      case PostgresConnection::Copied::nothing_yet:
        // What receive() takes off the socket may be the server's last word, so a wait never comes straight after it.
        if (std::exchange(has_looked, true)) wait();
        lane_->connection->receive();
        break;
      case PostgresConnection::Copied::all:
        send(current_ + lanes_.size());
        lane_ = &lanes_[++current_ % lanes_.size()];
        break;
    }
  }
  return false;
}

void CopyReader::wait() {
  constexpr size_t kMostAhead = size_t{4} << 20;
  // A Unix socket holds too little to keep the other servers busy.
  for (size_t index = current_ + 1; index < std::min(current_ + lanes_.size(), statements_); ++index) {
    Lane& other = lanes_[index % lanes_.size()];
    while (other.bytes_ahead < kMostAhead) {
      const size_t received = other.connection->receive();
      if (received == 0) break;
      other.bytes_ahead += received;
    }
  }
  wait_for(lane_->connection->socket(), POLLIN);
}

}  // namespace outfeed
