#pragma once

#include <memory>
#include <string>

#include "read/options.h"
#include "read/source.h"

namespace outfeed {

// One file of mainframe records, laid out by `copybook` or `columns`. The options must have `file`.
std::unique_ptr<Source> open_ebcdic(const std::string& path, const SourceOptions& options, const ReadContext& context);

}  // namespace outfeed
