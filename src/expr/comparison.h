#pragma once

#include <string_view>

#include "expr/node.h"

namespace outfeed {

// `symbol` is = <> < <= > or >=. Untyped values are equal when their text is, and are ordered as a sort orders them.
Operand comparison_of(const Compilation& compilation, std::string_view symbol, const Operand& left,
                      const Operand& right);
Operand membership_in(const Compilation& compilation, const Operand& subject, const Operands& list);
// GREATEST and LEAST.
Operand extreme_of(const Compilation& compilation, Operands operands, bool greatest);

}  // namespace outfeed
