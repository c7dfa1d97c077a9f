#pragma once

#include <memory>

#include "read/fixed/framer.h"
#include "read/options.h"

namespace outfeed {

// Records that each start with a record descriptor word, in blocks that start with a block descriptor word when
// `framing` is `bdw`. A frame's raw bytes hold the first word and not the second.
std::unique_ptr<Framer> descriptor_framer(const EbcdicOptions& options);

}  // namespace outfeed
