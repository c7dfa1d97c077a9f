#pragma once

#include "value/decimal.h"

// Arithmetic on quotients and powers, which were rounded already. PostgreSQL keeps every digit of what is made from
// them. These do while there is room, and then round digits that are far past the point. Private to this layer.

namespace outfeed {

Decimal add_approximate(const Decimal& left, const Decimal& right);
Decimal multiply_approximate(const Decimal& left, const Decimal& right);

}  // namespace outfeed
