#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "publish/staged_file.h"

namespace outfeed {

// Packs a stream in blocks that do not depend on each other, so the bytes are the same on any number of threads.
class Compressor {
 public:
  // Null unless the name ends in .gz or .zst.
  static std::unique_ptr<Compressor> for_path(std::string_view path);
  virtual ~Compressor() = default;

  void pack(std::string_view plain, int threads, const ByteSink& sink);
  virtual void finish(const ByteSink& sink) = 0;

 private:
  // Sees all the bytes, in order, before they are packed.
  virtual void begin_blocks(std::string_view plain, const ByteSink& sink) = 0;
  // Thread-safe.
  virtual Buffer pack_block(std::string_view plain) const = 0;
};

}  // namespace outfeed
