#pragma once

#include <absl/time/time.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "value/cell.h"

namespace outfeed {

// The time of a run, which is read once.
struct Clock {
  absl::Time start;
  // The job's `timezone`, else the machine's: the zone of time variables and of current_date.
  absl::TimeZone local_zone;
  // The job's `timezone`, else UTC: the zone in which instants are written.
  absl::TimeZone data_zone;
};

struct Variable {
  std::string text;
  Type type = Type::untyped;
};

// The job's variables, and the built-in ones that are fixed for a whole export: times, job, export, run_number, parts.
class Variables {
 public:
  Variables() = default;
  explicit Variables(const Clock& clock) : clock_(clock) {}

  const Clock& clock() const { return clock_; }
  void set(const std::string& name, Variable value) { values_[name] = std::move(value); }
  // The value of :NAME in SQL and expressions.
  std::optional<Variable> find(std::string_view name) const;
  // For suggestions.
  std::vector<std::string> names() const;

 private:
  Clock clock_;
  std::map<std::string, Variable, std::less<>> values_;
};

}  // namespace outfeed
