#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace outfeed {

// What a database or its driver refused. Whoever knows what was being done turns it into an Error.
struct ServerError : std::exception {
  enum class Cause : uint8_t { failure, bad_sql, unknown_column };

  // Makes one line of the message.
  explicit ServerError(std::string_view said, Cause cause = Cause::failure);
  const char* what() const noexcept override { return message.c_str(); }

  // By a standard SQLSTATE: whether the statement is at fault, rather than the connection, a privilege or the server.
  static Cause cause_of(std::string_view sql_state);

  // `doing` is "cannot read table payments". A statement that was stopped by Ctrl-C gives Error::interrupted().
  Error as_failure(std::string_view doing) const;

  std::string message;
  Cause cause;
  std::string hint;
  // The byte of the statement at fault.
  std::optional<size_t> offset;
};

// For SQL that holds a server's own kind of parameter, such as ? or $1.
ServerError stray_parameter();

// Runs `work`, and makes a failure of any ServerError.
template <class Work>
decltype(auto) failing_as(std::string_view doing, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const ServerError& error) {
    throw error.as_failure(doing);
  }
}

}  // namespace outfeed
