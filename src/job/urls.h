#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "expr/variables.h"
#include "job/setting.h"

namespace outfeed {

// Starts with SCHEME://, sqlite:, odbc: or mailto:, in any letter case.
bool looks_like_url(std::string_view text);
// The same for a template, whose first placeholder may supply the scheme.
bool expands_to_url(const Code& code, const Variables& variables);
// "{env.NAME}", which says nothing of the secret that it stands for.
bool is_environment_placeholder(std::string_view text);

struct UrlAndPassword {
  std::string url;
  // From a URL it is still percent-encoded; from an ODBC string it has lost its braces.
  std::optional<std::string> password;
};

// Takes the password out of the user information, a `password` parameter, or an ODBC string's PWD.
UrlAndPassword split_password(std::string_view url);

// A URL template that can be shown, and the password that it held, ready for use. A placeholder at its start may
// supply the scheme and a password too, so it is expanded. An ODBC string is not a template and comes back whole.
// Throws a bad job that does not quote the password.
UrlAndPassword take_password(const Code& url, const Variables& variables);

// Expands such a template. What a variable gives is percent-encoded, so that it cannot change the URL's other parts.
std::string expand_url(const Code& url, const Variables& variables);

// Makes a job fit to print: each password, and each variable that holds one, becomes an {env.NAME} placeholder.
void hide_passwords(Setting& job);

}  // namespace outfeed
