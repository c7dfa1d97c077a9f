#pragma once

#include <memory>

#include "base/buffer.h"
#include "base/interrupt.h"
#include "read/byte_stream.h"

namespace outfeed {

// A stream to which a cutter can give back what it read past the end of a piece.
class Lookahead {
 public:
  explicit Lookahead(std::unique_ptr<ByteStream> stream) : stream_(std::move(stream)) {}

  // Appends `size` bytes, or the rest and returns false. Zeros follow them, up to kPadding.
  bool append(size_t size, Buffer& to) {
    check_interrupt();
    const std::string_view again = returned_.view().substr(used_, size);
    to.append(again);
    used_ += again.size();
    const size_t wanted = size - again.size();
    const size_t got = wanted == 0 || ended_ ? 0 : stream_->read(to.room(wanted), wanted);
    to.set_end(to.end() + got);
    std::memset(to.room(0), 0, kPadding);
    ended_ = ended_ || got < wanted;
    return got == wanted;
  }

  // Gives back all but the first `kept` bytes of `text`, which ends in the bytes read last. A NUL follows those kept.
  void give_back(Buffer& text, size_t kept) {
    const std::string_view tail = text.view().substr(kept);
    if (used_ < returned_.size()) {
      used_ -= tail.size();
    } else {
      returned_.clear();
      returned_.append(tail);
      used_ = 0;
    }
    text.resize(kept);
    *text.room(0) = '\0';
  }

  std::optional<double> progress() const { return stream_->progress(); }

 private:
  std::unique_ptr<ByteStream> stream_;
  Buffer returned_;
  size_t used_ = 0;
  bool ended_ = false;
};

}  // namespace outfeed
