#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <span>
#include <string>

#include "value/batch.h"
#include "value/schema.h"

// PostgreSQL's types, and the binary form in which COPY sends their values.

namespace outfeed {

enum class PostgresWire : uint8_t {
  text,
  integer,
  numeric,
  floating,
  boolean,
  date,
  time,
  timestamp,
  timestamptz,
  bytea,
  uuid,
  jsonb,
  // The server is asked for these two as a numeric and as text.
  money,
  other,
};

PostgresWire postgres_wire(unsigned type_oid);
// `modifier` is the column's typmod.
Column postgres_column(std::string name, unsigned type_oid, int modifier);
// The SQL that gives `column` in a form that decode_postgres_rows() reads.
std::string postgres_expression(const std::string& column, PostgresWire wire);

struct PostgresField {
  size_t column;
  PostgresWire wire;
};

// Adds `rows` rows to the batch, whose text may point into `tuples`. Each tuple holds `fields`; throws if one does not.
void decode_postgres_rows(const Buffer& tuples, size_t rows, std::span<const PostgresField> fields, absl::TimeZone zone,
                          Batch& batch);

}  // namespace outfeed
