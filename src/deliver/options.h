#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "publish/if_exists.h"

namespace outfeed {

enum class MessagePer : uint8_t { file, row };
enum class RunInfo : uint8_t { exclude, body, header };

// One entry of `deliver`, with the keys of the [destination.NAME] that it names filled in.
struct DeliveryOptions {
  // That destination's name, if it names one.
  std::optional<std::string> destination;
  // A template for a folder or a URL. It holds no password: one written in the URL has been moved to `password`.
  std::optional<Code> to;
  std::vector<std::string> command;
  std::optional<std::string> password;
  std::optional<std::string> key_file;
  std::optional<std::string> host_key;
  double timeout_seconds = 60;
  int retries = 3;
  std::optional<Code> marker;
  // Unset means the export's.
  std::optional<IfExists> if_exists;
  bool keep = true;
  std::vector<std::string> encrypt_to;
  std::optional<std::string> sign_with;
  MessagePer message = MessagePer::file;
  RunInfo run_info = RunInfo::exclude;
  Origins origins;
};

struct SmtpOptions {
  // Holds no password.
  std::string url;
  std::string from;
  std::optional<std::string> password;
  Origins origins;
};

struct NotifyOptions {
  // Addresses: the names of groups have been replaced by their members.
  std::vector<std::string> to;
  bool always = false;
};

}  // namespace outfeed
