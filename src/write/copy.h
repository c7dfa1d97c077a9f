#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "value/cell.h"

// The vector code that all text formats share: copying values while looking for bytes that need care.

namespace outfeed {

// A set of Type values.
class TypeSet {
 public:
  constexpr TypeSet(std::initializer_list<Type> types = {}) {
    for (const Type type : types) add(type);
  }
  static constexpr TypeSet all() { return TypeSet().inverse(); }

  constexpr bool has(Type type) const { return (bits_ >> static_cast<int>(type) & 1) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr void add(Type type) { bits_ |= 1U << static_cast<int>(type); }
  constexpr TypeSet inverse() const { return of_bits(~bits_); }
  constexpr TypeSet operator|(TypeSet other) const { return of_bits(bits_ | other.bits_); }
  constexpr TypeSet without(TypeSet other) const { return of_bits(bits_ & ~other.bits_); }

 private:
  static constexpr TypeSet of_bits(uint32_t bits) {
    TypeSet set;
    set.bits_ = bits;
    return set;
  }

  uint32_t bits_ = 0;
};

inline constexpr TypeSet kTextTypes = {Type::untyped, Type::text};
inline constexpr TypeSet kNumberTypes = {Type::integer, Type::decimal, Type::floating};

struct ByteSet {
  void add(char byte) {
    const auto code = static_cast<uint8_t>(byte);
    if (by_high[code >> 4] == 0) by_high[code >> 4] = 1 << rows++ % 8;
    by_low[code & 15] |= by_high[code >> 4];
    exact[code] = true;
  }
  void add(std::string_view bytes) {
    for (const char byte : bytes) add(byte);
  }
  void add_controls() {
    for (char byte = 0; byte < ' '; ++byte) add(byte);
  }
  bool empty() const { return rows == 0; }
  bool has(char byte) const { return exact[static_cast<uint8_t>(byte)]; }

  // A byte is in the set only if the entries for its two halves share a bit.
  alignas(16) std::array<uint8_t, 16> by_low = {};
  alignas(16) std::array<uint8_t, 16> by_high = {};
  int rows = 0;
  std::array<bool, 256> exact = {};
};

// How one field is written when its value needs no care.
struct Glue {
  // Both are followed by kPadding bytes.
  std::string_view before;
  std::string_view after;
  // The types that can be written so.
  TypeSet types;
};

struct CopyRules {
  // A value needs care if it holds one of these bytes, starts with one of those, or is not NULL and has this size.
  ByteSet special;
  ByteSet special_first;
  uint32_t special_size = ~uint32_t{0};
  // The size of all the glue.
  size_t glue_bytes = 0;
};

// How one fixed-width field is written when its value is printable ASCII, fits, and has no sign to move.
struct Padding {
  // What goes before the field, followed by kPadding bytes.
  std::string_view lead;
  uint32_t cell;
  uint32_t width;
  // The types that can be written so, and those that go to the right.
  TypeSet types;
  TypeSet right_aligned;
  char pad;
};

// Chosen for this processor. All text that they read or write is followed by kPadding bytes.
struct CopyKernels {
  // Appends cells from `first` on, each inside its glue, and returns the index of the first that needs care, or `end`.
  size_t (*copy_cells)(const Cell* cells, const Glue* glue, size_t first, size_t end, const CopyRules& rules,
                       Buffer& to);
  // Copies text with `from` changed to `into`. Returns false if they differ and `into` was in it already.
  bool (*copy_swapping)(std::string_view text, char from, char into, char* to);
  // True for any text that holds one of the bytes, and for very little else.
  bool (*may_hold)(std::string_view text, const ByteSet& bytes);
  // Appends fields from `first` on, and returns the first that needs care, or `end`.
  const Padding* (*pad_cells)(const Cell* cells, const Padding* first, const Padding* end, Buffer& to);
  // A Padding with a longer width or lead must have no types.
  size_t widest_padding;
};

const CopyKernels& copy_kernels();

// The index of the first of the bytes from `from` on, or the size of the text, which need not be padded.
size_t find_first_of(std::string_view text, const ByteSet& bytes, size_t from = 0);

}  // namespace outfeed
