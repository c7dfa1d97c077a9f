#pragma once

#include <string>
#include <string_view>

namespace outfeed {

// CUSTOMER_NUMBER and "Customer Number" are customerNumber.
std::string camel_case(std::string_view name);
// "Customer Number" and customerNumber are customer_number.
std::string snake_case(std::string_view name);
// A name with no prefix: what it cannot hold becomes _, as does the place before what it cannot start with.
std::string xml_name(std::string_view name);

}  // namespace outfeed
