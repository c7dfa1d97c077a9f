#include "read/db/server_error.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/interrupt.h"

namespace outfeed {

ServerError::ServerError(std::string_view said, Cause cause) : message(said), cause(cause) {
  std::ranges::replace(message, '\n', ' ');
  absl::RemoveExtraAsciiWhitespace(&message);
  if (message.ends_with('.')) message.pop_back();
}

ServerError::Cause ServerError::cause_of(std::string_view sql_state) {
  constexpr std::string_view kNoPrivilege = "42501";
  if (sql_state == kNoPrivilege) return Cause::failure;
  if (sql_state == "42703" || sql_state == "42S22") return Cause::unknown_column;
  // Parameters, features, cardinality, literals, writing, catalogs, schemas, syntax and names, limits.
  for (const std::string_view group : {"07", "0A", "21", "22", "25006", "3D", "3F", "42", "54"}) {
    if (sql_state.starts_with(group)) return Cause::bad_sql;
  }
  return Cause::failure;
}

Error ServerError::as_failure(std::string_view doing) const {
  return interrupt_requested() ? Error::interrupted() : Error::failed(fmt::format("{}: {}", doing, message), hint);
}

ServerError stray_parameter() {
  ServerError error("the SQL has a parameter with no value", ServerError::Cause::bad_sql);
  error.hint = "write a variable as :NAME";
  return error;
}

}  // namespace outfeed
