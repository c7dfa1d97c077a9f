#include "read/db/sqlite_sum.h"

#include <sqlite3.h>

#include <cmath>

#include "value/decimal.h"

namespace outfeed {
namespace {

// SQLite allocates it as zero bytes, aligned to only 8.
struct [[gnu::packed]] ExactSum {
  static constexpr int kScale = 8;

  Int128 units;
  // The floats that are no decimal of that scale.
  long double rest;
  int64_t values;
  int64_t floats;

  void add(sqlite3_value* value, int sign) {
    const int type = sqlite3_value_numeric_type(value);
    if (type == SQLITE_NULL) return;
    values += sign;
    if (type == SQLITE_INTEGER) {
      units += sign * kPowersOfTen[kScale] * sqlite3_value_int64(value);
      return;
    }
    floats += sign;
    const double real = sign * sqlite3_value_double(value);
    for (const int scale : {2, 4, kScale}) {
      const auto factor = static_cast<double>(kPowersOfTen[scale]);
      const double scaled = std::round(real * factor);
      if (std::abs(scaled) < 0x1p53 && scaled / factor == real) {
        units += kPowersOfTen[kScale - scale] * static_cast<int64_t>(scaled);
        return;
      }
    }
    rest += real;
  }

  double as_float() const { return static_cast<double>(to_double({units, kScale}) + rest); }
};

template <int sign>
void step_exact_sum(sqlite3_context* call, int /*count*/, sqlite3_value** arguments) {
  auto* sum = static_cast<ExactSum*>(sqlite3_aggregate_context(call, sizeof(ExactSum)));
  if (sum == nullptr) return sqlite3_result_error_nomem(call);
  sum->add(arguments[0], sign);
}

void give_exact_sum(sqlite3_context* call) {
  const auto* sum = static_cast<const ExactSum*>(sqlite3_aggregate_context(call, 0));
  if (sum == nullptr || sum->values == 0) return sqlite3_result_null(call);
  if (sum->floats > 0) return sqlite3_result_double(call, sum->as_float());
  const Int128 whole = sum->units / kPowersOfTen[ExactSum::kScale];
  if (!fits_int64(whole)) return sqlite3_result_error(call, "integer overflow", -1);
  sqlite3_result_int64(call, static_cast<int64_t>(whole));
}

void give_exact_total(sqlite3_context* call) {
  const auto* sum = static_cast<const ExactSum*>(sqlite3_aggregate_context(call, 0));
  sqlite3_result_double(call, sum == nullptr ? 0 : sum->as_float());
}

}  // namespace

void use_exact_sums(sqlite3* connection) {
  for (const auto& [name, give] : {std::pair("sum", &give_exact_sum), std::pair("total", &give_exact_total)}) {
    sqlite3_create_window_function(connection, name, 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, nullptr,
                                   step_exact_sum<1>, give, give, step_exact_sum<-1>, nullptr);
  }
}

}  // namespace outfeed
