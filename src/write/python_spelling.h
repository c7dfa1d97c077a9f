#pragma once

#include "base/arena.h"
#include "write/copy.h"

namespace outfeed {

inline constexpr TypeSet kPythonTypes = {Type::boolean, Type::floating, Type::time, Type::timestamp, Type::timestamptz};

// A cell of one of those types as Python's str() gives it: True, 1.0, 1e+16, nan, 09:30:00.250000.
Cell as_python_prints(const Cell& cell, Arena& arena);

}  // namespace outfeed
