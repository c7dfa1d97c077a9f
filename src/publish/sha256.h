#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/file.h"

struct evp_md_ctx_st;

namespace outfeed {

class Sha256 {
 public:
  Sha256();
  void add(std::string_view bytes);
  // In lower-case hexadecimal. Nothing can be added afterwards.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256_of(std::string_view bytes);
std::string sha256_of(const File& file, uint64_t offset, uint64_t size);
inline std::string sha256_of(const File& file) { return sha256_of(file, 0, file.size()); }

}  // namespace outfeed
