#pragma once

#include <string>
#include <unordered_map>

#include "read/ebcdic/copybook.h"

namespace outfeed {

// What the column of each named elementary item is called, before the numbers of its occurrence are added. Items that
// share a name get the names of the groups above them in front, as few as tell them apart; but those that are the same
// field, as the record type is in several level 01s, keep their one name.
std::unordered_map<const CopybookItem*, std::string> name_items(const CopybookItem& root);

}  // namespace outfeed
