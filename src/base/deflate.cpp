#include "base/deflate.h"

#include <isa-l/igzip_lib.h>

#include <memory>

#include "base/error.h"

namespace outfeed {

// ISA-L's levels 1 and 2 can give other bytes for the same text from one run to the next. So this is level 0, with a
// Huffman code made for the start of the text.
void deflate_piece(std::string_view text, bool last, Buffer& to) {
  const size_t sample = std::clamp(text.size() / 16, size_t{4} << 10, size_t{32} << 10);
  struct State {
    isal_zstream stream;
    isal_huff_histogram histogram;
    isal_hufftables code;
  };
  const auto state = std::make_unique<State>();
  isal_zstream& stream = state->stream;
  isal_deflate_stateless_init(&stream);
  stream.flush = last ? NO_FLUSH : FULL_FLUSH;
  stream.end_of_stream = last;
  stream.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
  stream.avail_in = text.size();
  stream.avail_out = text.size() + text.size() / 8 + ISAL_DEF_MAX_HDR_SIZE;
  stream.next_out = reinterpret_cast<uint8_t*>(to.room(stream.avail_out));
  isal_update_histogram(stream.next_in, static_cast<int>(std::min(text.size(), sample)), &state->histogram);
  if (isal_create_hufftables(&state->code, &state->histogram) != 0 ||
      isal_deflate_set_hufftables(&stream, &state->code, IGZIP_HUFFTABLE_CUSTOM) != COMP_OK ||
      isal_deflate_stateless(&stream) != COMP_OK) {
    throw Error::failed("cannot compress the file");
  }
  to.set_end(reinterpret_cast<char*>(stream.next_out));
}

}  // namespace outfeed
