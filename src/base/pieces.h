#pragma once

#include <functional>
#include <string_view>

#include "base/buffer.h"
#include "base/file.h"
#include "base/interrupt.h"

namespace outfeed {

// Gives `out` all of a file, from its first byte.
inline void read_in_pieces(const File& file, const std::function<void(std::string_view)>& out) {
  Buffer piece;
  piece.resize(size_t{256} << 10);
  for (uint64_t offset = 0; const size_t size = file.read_at(offset, piece.data(), piece.size()); offset += size) {
    check_interrupt();
    out({piece.data(), size});
  }
}

}  // namespace outfeed
