#pragma once

#include <string>
#include <vector>

#include "deliver/options.h"

namespace outfeed {

struct Letter {
  std::vector<std::string> to;
  // Any text, in UTF-8.
  std::string subject;
  std::string text;
};

// Throws a bad job for a server's URL or a sender that cannot work, and a bad_setting() of `to` for a recipient.
void check_mail(const SmtpOptions& smtp, const std::vector<std::string>& to);
// Tries once.
void send_letter(const SmtpOptions& smtp, const Letter& letter, double timeout_seconds);

}  // namespace outfeed
