#include "write/copy.h"

// Fields are short, so wider vectors would gain nothing.
#define HWY_DISABLED_TARGETS (HWY_AVX3 | HWY_AVX3_DL | HWY_SSSE3)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "write/copy_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace outfeed::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<uint8_t, 32>;
using Vector = hn::Vec<Bytes>;
using Mask = hn::Mask<Bytes>;
constexpr Bytes kBytes;

HWY_INLINE Vector load(const char* from) { return hn::LoadU(kBytes, reinterpret_cast<const uint8_t*>(from)); }
HWY_INLINE void store(Vector bytes, char* to) { hn::StoreU(bytes, kBytes, reinterpret_cast<uint8_t*>(to)); }

HWY_INLINE bool any_in_first(Mask mask, size_t count) {
  return !hn::AllFalse(kBytes, hn::And(mask, hn::FirstN(kBytes, std::min(count, hn::Lanes(kBytes)))));
}

// Copies text that is nearly always shorter than a vector.
HWY_INLINE char* copy_glue(std::string_view text, char* to) {
  size_t done = 0;
  do {
    store(load(text.data() + done), to + done);
    done += hn::Lanes(kBytes);
  } while (HWY_UNLIKELY(done < text.size()));
  return to + text.size();
}

HWY_INLINE Mask members(Vector bytes, const ByteSet& set) {
#if HWY_TARGET == HWY_SCALAR
  return hn::FirstN(kBytes, set.exact[hn::GetLane(bytes)] ? 1 : 0);
#else
  const Vector low = hn::And(bytes, hn::Set(kBytes, 15));
  const Vector shared =
      hn::And(hn::TableLookupBytes(hn::LoadDup128(kBytes, set.by_low.data()), low),
              hn::TableLookupBytes(hn::LoadDup128(kBytes, set.by_high.data()), hn::ShiftRight<4>(bytes)));
  return hn::Not(hn::Eq(shared, hn::Zero(kBytes)));
#endif
}

// Copies all of the text, or returns false at the first special byte.
HWY_INLINE bool copy_ordinary(std::string_view text, const ByteSet& special, char* to) {
  size_t done = 0;
  do {
    const Vector bytes = load(text.data() + done);
    if (HWY_UNLIKELY(any_in_first(members(bytes, special), text.size() - done))) return false;
    store(bytes, to + done);
    done += hn::Lanes(kBytes);
  } while (done < text.size());
  return true;
}

size_t copy_cells(const Cell* cells, const Glue* glue, size_t first, size_t end, const CopyRules& rules, Buffer& to) {
  char* out = to.room(0);
  const char* const limit = to.data() + to.capacity();
  const uint32_t special_size = rules.special_size;
  for (; first < end; ++first) {
    const Cell cell = cells[first];
    const Glue around = glue[first];
    const bool fits = around.before.size() + cell.size + around.after.size() < static_cast<size_t>(limit - out);
    // Not &&: whether a value is NULL cannot be predicted.
    if (HWY_UNLIKELY(!(fits & around.types.has(cell.type) & ((cell.size != special_size) | cell.is_null())))) break;
    char* const value = copy_glue(around.before, out);
    if (!copy_ordinary(cell.text(), rules.special, value)) break;
    out = copy_glue(around.after, value + cell.size);
  }
  to.set_end(out);
  return first;
}

bool copy_swapping(std::string_view text, char from, char into, char* to) {
  const Vector old_bytes = hn::Set(kBytes, static_cast<uint8_t>(from));
  const Vector new_bytes = hn::Set(kBytes, static_cast<uint8_t>(into));
  bool clash = false;
  for (size_t done = 0; done < text.size(); done += hn::Lanes(kBytes)) {
    const Vector bytes = load(text.data() + done);
    clash |= any_in_first(hn::Eq(bytes, new_bytes), text.size() - done);
    store(hn::IfThenElse(hn::Eq(bytes, old_bytes), new_bytes, bytes), to + done);
  }
  return !clash || from == into;
}

HWY_INLINE void fill(Vector pad, size_t count, char* to) {
  size_t done = 0;
  do {
    store(pad, to + done);
    done += hn::Lanes(kBytes);
  } while (HWY_UNLIKELY(done < count));
}

const Padding* pad_cells(const Cell* cells, const Padding* first, const Padding* end, Buffer& to) {
  const hn::RebindToSigned<Bytes> signed_bytes;
  char* out = to.room(0);
  const char* const limit = to.data() + to.capacity();
  for (; first != end; ++first) {
    const Padding field = *first;
    const Cell cell = cells[field.cell];
    const bool fits = field.lead.size() + 2 * size_t{field.width} < static_cast<size_t>(limit - out);
    const bool signed_with_zeros = (field.pad == '0') & (cell.data[0] < '0');
    if (HWY_UNLIKELY(!(fits & field.types.has(cell.type) & (cell.size <= field.width) & !signed_with_zeros))) break;

    // Pads both sides, and lets the value and the next field overwrite what is not wanted.
    const Vector pad = hn::Set(kBytes, static_cast<uint8_t>(cell.is_null() ? ' ' : field.pad));
    char* const start = copy_glue(field.lead, out);
    char* const value = start + (field.right_aligned.has(cell.type) ? field.width - cell.size : 0);
    fill(pad, field.width, start);
    bool unprintable = false;
    size_t done = 0;
    do {
      const Vector bytes = load(cell.data + done);
      const auto below_space = hn::Lt(hn::BitCast(signed_bytes, bytes), hn::Set(signed_bytes, ' '));
      unprintable |= any_in_first(hn::RebindMask(kBytes, below_space), cell.size - done);
      store(bytes, value + done);
      done += hn::Lanes(kBytes);
    } while (done < cell.size);
    if (HWY_UNLIKELY(unprintable)) break;
    fill(pad, field.width, value + cell.size);
    out = start + field.width;
  }
  to.set_end(out);
  return first;
}

}  // namespace

CopyKernels target_kernels() { return {copy_cells, copy_swapping, pad_cells}; }

}  // namespace outfeed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace outfeed {

HWY_EXPORT(target_kernels);

const CopyKernels& copy_kernels() {
  static const CopyKernels kernels = HWY_DYNAMIC_DISPATCH(target_kernels)();
  return kernels;
}

}  // namespace outfeed
#endif
