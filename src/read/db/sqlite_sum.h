#pragma once

struct sqlite3;

namespace outfeed {

// SQLite stores 0.10 as a float, and its sum() drifts. This replaces sum() and total() on one connection with versions
// that add such values as the decimals that they stand for, so that a control total is right to the cent.
void use_exact_sums(sqlite3* connection);

}  // namespace outfeed
