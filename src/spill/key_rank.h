#pragma once

#include <endian.h>

#include "base/buffer.h"

namespace outfeed {

// A number that orders keys as far as their first kBytes can: those bytes, then one for the size (kBytes + 1 for any
// longer key). The bits below are zero, and free for the caller. The key is followed by kPadding bytes.
template <size_t kBytes>
__uint128_t key_rank(std::string_view key) {
  const char* from = key.data();
  const uint64_t high = be64toh(take<uint64_t>(from));
  const __uint128_t bytes = static_cast<__uint128_t>(high) << 64 | be64toh(take<uint64_t>(from));
  const __uint128_t size = std::min(key.size(), kBytes + 1);
  return (bytes & ~(~__uint128_t{0} >> (8 * std::min(key.size(), kBytes)))) | size << (8 * (15 - kBytes));
}

// Whether only the rest of the two keys can tell them apart.
template <size_t kBytes>
bool ranks_tie(__uint128_t left, __uint128_t right) {
  constexpr int kFreeBits = 8 * (15 - kBytes);
  return (left ^ right) >> kFreeBits == 0 && static_cast<uint8_t>(left >> kFreeBits) > kBytes;
}

}  // namespace outfeed
