#pragma once

#include "base/buffer.h"

namespace outfeed {

// Appends `text` as deflate blocks that end on a whole byte and refer to nothing before them, so that pieces made on
// different threads can be joined. Only the last piece of a stream is `last`. The same text gives the same bytes.
void deflate_piece(std::string_view text, bool last, Buffer& to);

}  // namespace outfeed
