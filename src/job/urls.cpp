#include "job/urls.h"

#include <algorithm>
#include <span>

#include "base/percent.h"
#include "base/text.h"
#include "expr/template.h"
#include "job/scalars.h"

namespace outfeed {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// A / ? or # in a password should have been encoded, but the password is a secret all the same. It shows as a host
// whose port is not a number, as a fragment, or as a database whose name holds the true host and a slash.
size_t end_of_user_information(std::string_view url, size_t start) {
  const std::string_view authority = url.substr(start, url.find_first_of("/?#", start) - start);
  const std::string_view before_parameters = url.substr(0, url.find('?'));
  if (const size_t at = before_parameters.rfind('@'); at != kNowhere && at > start + authority.size()) {
    const bool is_database = url.starts_with("postgres") || url.starts_with("mysql") || url.starts_with("mariadb");
    if (url[start + authority.size()] == '#' || (is_database && before_parameters.find('/', at) != kNowhere)) return at;
  }
  if (const size_t at = authority.rfind('@'); at != kNowhere) return start + at;
  const size_t colon = authority.rfind(':');
  if (colon == kNowhere || authority.ends_with(']') || authority.ends_with('}')) return kNowhere;
  return parse_whole_number(authority.substr(colon + 1)) ? kNowhere : url.rfind('@');
}

void take_user_password(UrlAndPassword& parts) {
  const size_t start = parts.url.find("://") + 3;
  const size_t at = end_of_user_information(parts.url, start);
  const size_t colon = parts.url.find(':', start);
  if (at == kNowhere || colon > at) return;
  parts.password = parts.url.substr(colon + 1, at - colon - 1);
  parts.url.erase(colon, at - colon + (colon == start ? 1 : 0));
}

void take_parameter_password(UrlAndPassword& parts) {
  constexpr std::string_view kParameter = "password=";
  std::string& url = parts.url;
  size_t mark = url.find('?');
  while (mark < url.size()) {
    const size_t end = std::min(url.find('&', mark + 1), url.size());
    if (!equal_ignoring_case(url.substr(mark + 1, kParameter.size()), kParameter)) {
      mark = end;
      continue;
    }
    const size_t value = mark + 1 + kParameter.size();
    parts.password = url.substr(value, end - value);
    url.erase(end == url.size() ? mark : mark + 1, end - mark);
  }
}

// An attribute runs to the next semicolon, unless its value is in braces, where }} is a brace.
size_t end_of_odbc_attribute(std::string_view text, size_t equals) {
  size_t end = text.find_first_not_of(' ', equals + 1);
  if (end != kNowhere && text[end] == '{') {
    end = text.find('}', end);
    while (end != kNowhere && text.substr(end).starts_with("}}")) end = text.find('}', end + 2);
  }
  return std::min(text.find(';', end), text.size());
}

UrlAndPassword split_odbc_password(std::string_view text) {
  UrlAndPassword parts;
  std::vector<std::string> kept;
  while (!text.empty()) {
    const size_t equals = std::min(text.find_first_of("=;"), text.size());
    const bool has_value = text.substr(equals).starts_with('=');
    const size_t end = has_value ? end_of_odbc_attribute(text, equals) : equals;
    const std::string name = lower_case(trimmed(text.substr(0, equals)));
    if (has_value && (name == "pwd" || name == "password")) {
      const std::string_view value = trimmed(text.substr(equals + 1, end - equals - 1));
      const bool braced = value.starts_with('{') && value.ends_with('}');
      parts.password = braced ? replaced(value.substr(1, value.size() - 2), "}}", "}") : std::string(value);
    } else {
      kept.emplace_back(text.substr(0, end));
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  parts.url = "odbc:" + joined(kept, ";");
  return parts;
}

std::vector<Template::Piece> fixed_pieces(const Code& code, const Variables& variables) {
  const Schema no_columns;
  std::vector<Template::Piece> pieces = Template(code, {no_columns, variables}).pieces();
  for (const Template::Piece& piece : pieces) {
    if (piece.expression) throw Error::bad_job(piece.origin, "a URL cannot differ from file to file", "use a variable");
  }
  return pieces;
}

std::string expand_password(const Code& password, const Variables& variables) {
  std::string text;
  try {
    for (const Template::Piece& piece : fixed_pieces(password, variables)) {
      text += piece.kind == Template::Piece::Kind::literal ? percent_decoded(piece.text) : piece.text;
    }
  } catch (const Error&) {
    if (is_environment_placeholder(password.text)) throw;
    throw Error::bad_job(password.origin, "the password in the URL has a placeholder that is not set",
                         "set it, or write a brace as %7B or %7D");
  }
  return text;
}

std::string with_start_expanded(const Code& url, const Variables& variables) {
  const size_t close = url.text.find('}');
  if (!url.text.starts_with('{') || close == kNowhere) return url.text;
  try {
    const auto start = expand_whole_placeholder({url.text.substr(0, close + 1), url.origin}, variables);
    if (!start) return url.text;
    const std::string rest = url.text.substr(close + 1);
    return start->starts_with("odbc:") ? *start + rest : as_template(*start) + rest;
  } catch (const Error&) {
    // It may be one that only a run knows, such as {run_number}. If not, expanding the whole URL will say so.
    return url.text;
  }
}

}  // namespace

bool looks_like_url(std::string_view text) {
  const std::string lower = lower_case(text);
  const size_t colon = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+");
  if (colon == kNowhere || text[colon] != ':') return false;
  const std::string scheme = lower.substr(0, colon);
  return text.substr(colon).starts_with("://") || scheme == "sqlite" || scheme == "odbc" || scheme == "mailto" ||
         scheme == "jdbc";
}

bool expands_to_url(const Code& code, const Variables& variables) {
  return looks_like_url(with_start_expanded(code, variables));
}

bool is_environment_placeholder(std::string_view text) {
  return text.starts_with("{env.") && text.find('}') == text.size() - 1;
}

UrlAndPassword split_password(std::string_view url) {
  if (url.starts_with("odbc:")) return split_odbc_password(url.substr(5));
  UrlAndPassword parts = {.url = std::string(url)};
  if (url.find("://") == kNowhere) return parts;
  take_user_password(parts);
  take_parameter_password(parts);
  return parts;
}

UrlAndPassword take_password(const Code& url, const Variables& variables) {
  UrlAndPassword parts = split_password(with_start_expanded(url, variables));
  if (parts.url.find("sslpassword=") != kNowhere) {
    throw Error::bad_job(url.origin, "sslpassword cannot be kept secret in a URL", "put it in a libpq service file");
  }
  if (parts.password && !parts.url.starts_with("odbc:")) {
    parts.password = expand_password({*parts.password, url.origin}, variables);
  }
  return parts;
}

std::string expand_url(const Code& url, const Variables& variables) {
  if (url.text.starts_with("odbc:")) return url.text;
  if (url.text.find("://") == kNowhere || url.text.starts_with("sqlite:")) return expand(url, variables);
  const size_t start = url.text.find("://") + 3;
  const bool has_user = url.text.find('@') < url.text.find_first_of("/?", start);
  std::string expanded;
  for (const Template::Piece& piece : fixed_pieces(url, variables)) {
    // A variable for the host may bring a port, or an IPv6 address.
    const bool in_host =
        expanded.find_first_of("/?", start) == kNowhere && (!has_user || expanded.find('@') != kNowhere);
    const bool is_literal = piece.kind == Template::Piece::Kind::literal;
    expanded += is_literal ? piece.text : percent_encoded(piece.text, in_host ? ":[]" : "");
  }
  return expanded;
}

void hide_passwords(Setting& job) {
  std::string passwords;
  for (Setting& source : job.find("source") ? std::span(job.find("source")->items) : std::span<Setting>()) {
    std::optional<std::string> password;
    if (Setting* url = source.find("url")) {
      UrlAndPassword parts = split_password(url->text);
      url->text = std::move(parts.url);
      password = std::move(parts.password);
    }
    passwords += password.value_or("");
    if (const Setting* given = source.find("password")) passwords += *(password = given->text);
    if (!password || source.find("password_file")) continue;
    source.set("password",
               Setting::of_text(is_environment_placeholder(*password) ? *password : "{env.OUTFEED_PASSWORD}"));
  }
  Setting* variables = job.find("vars");
  if (!variables) return;
  for (Setting& variable : variables->items) {
    const bool is_secret = passwords.find(variable.key + "}") != kNowhere || split_password(variable.text).password;
    if (is_secret) variable.text = "{env." + upper_case(variable.key) + "}";
  }
}

}  // namespace outfeed
