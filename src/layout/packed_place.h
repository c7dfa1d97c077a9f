#pragma once

#include <vector>

#include "spill/item.h"
#include "value/batch.h"

namespace outfeed {

// Where a row came from, in few enough bytes to go with it through a sort.
struct [[gnu::packed]] PackedPlace {
  // An index into a list of places that lack only their number.
  uint32_t file;
  uint64_t number;
  // Tells apart an output's rows that share a line, as those of JSON can.
  uint32_t ordinal = 0;

  RowPlace among(const std::vector<RowPlace>& files) const { return {files[file].source, number, files[file].unit}; }
};

// Each item's value starts with a PackedPlace that counts from the start of its batch, which is known only now.
inline void settle_places(Buffer& items, const Batch& batch, uint64_t rows_before, std::vector<RowPlace>& files) {
  if (files.empty() || files.back().source != batch.source) files.push_back(batch.place(0));
  for (const Item item : Items(items.view())) {
    const char* from = item.value.data();
    const auto in_batch = take<PackedPlace>(from);
    const PackedPlace place = {static_cast<uint32_t>(files.size() - 1), batch.first_line + in_batch.number,
                               static_cast<uint32_t>(rows_before + in_batch.ordinal)};
    std::memcpy(items.data() + (item.value.data() - items.data()), &place, sizeof place);
  }
}

}  // namespace outfeed
