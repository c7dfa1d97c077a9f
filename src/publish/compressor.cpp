#include "publish/compressor.h"

#include <isa-l/crc.h>
#include <zstd.h>

#include <vector>

#include "base/deflate.h"
#include "base/error.h"
#include "base/ordered_map.h"
#include "base/text.h"

namespace outfeed {
namespace {

using namespace std::string_view_literals;

constexpr size_t kPackedBlock = size_t{512} << 10;

// One member (RFC 1952), as some readers stop after the first. Each block of it ends on a whole byte.
class GzipCompressor : public Compressor {
 public:
  void finish(const ByteSink& sink) override {
    begin_blocks({}, sink);
    std::string end("\x03\x00"sv);  // An empty last block.
    for (const uint32_t word : {crc_, size_}) {
      for (int shift = 0; shift < 32; shift += 8) end += static_cast<char>(word >> shift);
    }
    sink(end);
  }

 private:
  void begin_blocks(std::string_view plain, const ByteSink& sink) override {
    // With no name and no time.
    if (!std::exchange(begun_, true)) sink("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03"sv);
    crc_ = crc32_gzip_refl(crc_, reinterpret_cast<const unsigned char*>(plain.data()), plain.size());
    size_ += plain.size();
  }

  Buffer pack_block(std::string_view plain) const override {
    Buffer packed;
    deflate_piece(plain, false, packed);
    return packed;
  }

  bool begun_ = false;
  uint32_t crc_ = 0;
  uint32_t size_ = 0;
};

// A frame for each block.
class ZstdCompressor : public Compressor {
 public:
  void finish(const ByteSink& sink) override {
    if (empty_) sink(pack_block({}).view());
  }

 private:
  void begin_blocks(std::string_view plain, const ByteSink& /*sink*/) override { empty_ = empty_ && plain.empty(); }

  Buffer pack_block(std::string_view plain) const override {
    thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    Buffer packed;
    packed.resize(ZSTD_compressBound(plain.size()));
    const size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), plain.data(), plain.size());
    if (ZSTD_isError(size) != 0) throw Error::failed(std::string("cannot compress: ") + ZSTD_getErrorName(size));
    packed.resize(size);
    return packed;
  }

  bool empty_ = true;
};

}  // namespace

std::unique_ptr<Compressor> Compressor::for_path(std::string_view path) {
  const std::string name = lower_case(path);
  if (name.ends_with(".gz")) return std::make_unique<GzipCompressor>();
  if (name.ends_with(".zst")) return std::make_unique<ZstdCompressor>();
  return nullptr;
}

void Compressor::pack(std::string_view plain, int threads, const ByteSink& sink) {
  begin_blocks(plain, sink);
  std::vector<Buffer> blocks((plain.size() + kPackedBlock - 1) / kPackedBlock);
  parallel_for(threads, blocks.size(),
               [&](size_t index) { blocks[index] = pack_block(plain.substr(index * kPackedBlock, kPackedBlock)); });
  for (const Buffer& block : blocks) sink(block.view());
}

}  // namespace outfeed
