#include "read/ebcdic/descriptor_framer.h"

#include <fmt/core.h>

#include "base/text.h"

namespace outfeed {
namespace {

class DescriptorFramer : public Framer {
 public:
  explicit DescriptorFramer(const EbcdicOptions& options)
      : blocked_(options.framing == Framing::bdw),
        little_endian_(options.rdw_little_endian),
        counts_itself_(options.rdw_counts_itself) {}

  bool next(std::string_view rest, bool /*is_last*/, Frame& frame) override {
    size_t block_left = block_left_;
    if (blocked_ && block_left == 0) {
      if (rest.size() < kWordSize) return false;
      block_left = size_after(rest, "block");
      rest.remove_prefix(kWordSize);
    }
    if (rest.size() < kWordSize) return false;
    const size_t size = kWordSize + size_after(rest, "record");
    if (blocked_ && size > block_left) {
      throw BadValue(
          std::nullopt,
          fmt::format("start a record of {} where the block has room for {}", counted(size, "byte"), block_left), kFix);
    }
    if (rest.size() < size) return false;
    if (blocked_) block_left_ = block_left - size;
    return frame.set(rest.substr(0, size), rest.substr(kWordSize, size - kWordSize));
  }

  std::string_view body_of(std::string_view raw) const override { return raw.substr(kWordSize); }

  void finish() const override {
    if (block_left_ == 0) return;
    throw BadValue(std::nullopt,
                   fmt::format("the file ends {} before its last block does", counted(block_left_, "byte")), kFix);
  }

  std::string leftover_fix() const override { return kFix; }

 private:
  static constexpr size_t kWordSize = 4;
  static constexpr const char* kFix =
      "check `framing`, `rdw` and `skip_bytes`, and that the file is whole and was sent in binary with its descriptors";

  // The bytes that follow the word at the start of `bytes`.
  size_t size_after(std::string_view bytes, std::string_view kind) const {
    const auto byte = [&](int index) -> size_t { return static_cast<unsigned char>(bytes[index]); };
    const auto half = [&](int index) {
      return little_endian_ ? byte(index + 1) << 8 | byte(index) : byte(index) << 8 | byte(index + 1);
    };
    const size_t first = half(0);
    const size_t second = half(2);
    constexpr size_t kExtended = 0x8000;
    const size_t own = counts_itself_ ? kWordSize : 0;

    std::optional<size_t> size;
    if (kind == "block" && !little_endian_ && first >= kExtended) {
      // A large block's length takes the whole word but its first bit.
      size = (first - kExtended) << 16 | second;
    } else if (second == 0 || (little_endian_ && first == 0)) {
      // Little-endian writers disagree on which half holds the length.
      size = first + second;
    } else if (kind == "record" && byte(2) <= 3 && byte(3) == 0 && first > kWordSize) {
      throw BadValue(std::nullopt, "start a segment of a spanned record",
                     "copy the data set as RECFM=VB, or check `framing` and `rdw`");
    }
    if (!size || *size < own)
      throw BadValue(std::nullopt, fmt::format("do not start with a {} descriptor word", kind), kFix);
    return *size - own;
  }

  bool blocked_;
  bool little_endian_;
  bool counts_itself_;
  size_t block_left_ = 0;
};

}  // namespace

std::unique_ptr<Framer> descriptor_framer(const EbcdicOptions& options) {
  return std::make_unique<DescriptorFramer>(options);
}

}  // namespace outfeed
