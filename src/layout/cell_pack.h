#pragma once

#include <vector>

#include "value/cell.h"

namespace outfeed {

// Carries some columns of a row through a sort or a lookup as bytes.
struct CellPack {
  std::vector<size_t> columns;

  void put(const Cell* cells, Buffer& to) const {
    for (const size_t column : columns) put_cell(cells[column], to);
  }
  // Sets those columns of `cells`, which then point into the bytes.
  void take(const char*& from, Cell* cells) const {
    for (const size_t column : columns) cells[column] = take_cell(from);
  }
};

}  // namespace outfeed
