#pragma once

#include "expr/node.h"

// Three-valued logic, and the expressions that choose among their operands. All stop as soon as they have the answer.

namespace outfeed {

Operand all_of(const Compilation& compilation, Operands conditions);
Operand any_of(const Compilation& compilation, Operands conditions);
Operand negation_of(const Compilation& compilation, const Operand& condition);
Operand null_test(const Compilation& compilation, const Operand& operand);
// IS TRUE and IS FALSE.
Operand truth_test(const Compilation& compilation, const Operand& condition, bool truth);

// `results` has one more than `conditions`, for ELSE.
Operand first_match(const Compilation& compilation, Operands conditions, Operands results);
Operand first_not_null(const Compilation& compilation, Operands choices);

}  // namespace outfeed
