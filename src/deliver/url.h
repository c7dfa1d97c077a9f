#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace outfeed {

// The parts of a URL, decoded. None holds a control character, so none can end a line of a protocol.
struct Url {
  // Throws a bad_setting() of `key`.
  Url(const std::string& text, const std::string& key);

  // "host" or "host:port"
  std::string authority() const { return port ? host + ':' + *port : host; }
  // The path with "/" at both ends.
  std::string folder() const { return path.ends_with('/') ? path : path + '/'; }

  std::string scheme;
  std::optional<std::string> user;
  // An IPv6 address is in brackets.
  std::string host;
  std::optional<std::string> port;
  std::string path;
};

bool has_control_character(std::string_view text);

}  // namespace outfeed
