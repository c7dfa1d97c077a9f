#include "read/xlsx/shared_strings.h"

#include "base/ordered_map.h"
#include "read/xlsx/item_reader.h"
#include "read/xlsx/xml_cursor.h"

namespace outfeed {
namespace {

struct SharedStringsPiece {
  Buffer xml;
  Arena arena;
  Buffer text;
  PodVector<uint64_t> ends;

  void parse(const std::string& workbook) {
    arena.clear();
    text.clear();
    ends.clear();
    for (XmlCursor cursor = XmlCursor::over(xml, workbook); cursor.next_child("si");) {
      const std::string_view string = cursor.string(arena);
      text.set_end(copy_padded(string, text.room(string.size())));
      ends.push_back(text.size());
    }
  }
};

}  // namespace

SharedStrings::SharedStrings(const WorkbookArchive& archive, const std::string& part, const ReadContext& context) {
  held_text_.reserve(1);
  held_bounds_.push_back(0);
  if (part.empty()) return;
  XmlItemReader items(archive, part, "sst", "si");
  std::vector<SharedStringsPiece> pieces(slots_for(context.threads));
  const auto cut = [&](size_t slot) {
    Buffer& xml = pieces[slot].xml;
    xml.clear();
    for (std::string_view item; xml.size() < context.chunk_bytes && !(item = items.next()).empty();) xml.append(item);
    return !xml.empty();
  };
  const auto store = [&](size_t slot) {
    add(pieces[slot].text.view(), pieces[slot].ends, context.memory);
    return true;
  };
  ordered_map(
      context.threads,
      {.produce = cut, .transform = [&](size_t slot) { pieces[slot].parse(archive.name()); }, .consume = store});
}

void SharedStrings::add(std::string_view text, PodVector<uint64_t>& ends, size_t memory) {
  if (!spilled_text_.is_open()) {
    if (held_text_.size() + held_bounds_.size() * sizeof(uint64_t) < memory) {
      for (const uint64_t end : ends) held_bounds_.push_back(held_text_.size() + end);
      held_text_.append(text);
      return;
    }
    spilled_text_ = File::temporary();
    spilled_bounds_ = File::temporary();
    spilled_bounds_.write(std::string(sizeof(uint64_t), '\0'));
  }
  for (uint64_t& end : ends) end += spilled_bytes_;
  spilled_text_.write(text);
  spilled_bounds_.write({reinterpret_cast<const char*>(ends.data()), ends.size() * sizeof(uint64_t)});
  spilled_bytes_ += text.size();
  spilled_count_ += ends.size();
}

std::string_view SharedStrings::read_spilled(uint64_t index, Arena& arena) const {
  uint64_t bounds[2] = {};
  spilled_bounds_.read_at(index * sizeof(uint64_t), reinterpret_cast<char*>(bounds), sizeof bounds);
  const size_t size = bounds[1] - bounds[0];
  char* const text = arena.room(size);
  return arena.finish(text + spilled_text_.read_at(bounds[0], text, size));
}

}  // namespace outfeed
