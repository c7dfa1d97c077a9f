#pragma once

#include "write/format.h"

namespace outfeed {

// The fields of XML records; a Wrapper puts the elements around them.
std::unique_ptr<Format> make_xml_format(const FormatOptions& options);

}  // namespace outfeed
