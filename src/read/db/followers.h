#pragma once

#include <memory>
#include <vector>

#include "read/db/server_error.h"

namespace outfeed {

// Up to `count` new connections, each of which `prepare` has put in a snapshot. A server may well refuse more.
template <class Connection, class Login, class Prepare>
std::vector<std::shared_ptr<Connection>> open_followers(size_t count, const Login& login, const Prepare& prepare) {
  std::vector<std::shared_ptr<Connection>> ready;
  try {
    while (ready.size() < count) {
      auto follower = std::make_shared<Connection>(login);
      prepare(*follower);
      ready.push_back(std::move(follower));
    }
  } catch (const ServerError&) {
    // One of them would be no quicker than the leader.
    if (ready.size() == 1) ready.clear();
  }
  return ready;
}

}  // namespace outfeed
