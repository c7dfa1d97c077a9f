#pragma once

#include "engine/cluster/refusals.h"
#include "layout/document.h"

namespace outfeed {

// Adds up what one output is given, in source order. A sum that outgrows its digits is a BadValue.
class OutputCount {
 public:
  explicit OutputCount(const Output& output) {
    if (totals_all_parts(output)) tally_.emplace(output.layout().totals);
  }

  // Rows must be laid out to be added.
  bool has_totals() const { return tally_.has_value(); }

  void add(const Parcel& parcel) {
    whole_.rows += static_cast<int64_t>(parcel.rows());
    if (!tally_) return;
    whole_.records += parcel.total().records;
    const char* inputs = parcel.inputs.data();
    for (size_t left = parcel.rows(); left > 0; --left) inputs = tally_->add(inputs);
  }

  void add(const WholeDocument& more) {
    whole_.rows += more.rows;
    whole_.records += more.records;
    if (tally_) tally_->merge(more.totals);
  }

  WholeDocument whole() const { return {whole_.rows, whole_.records, tally_ ? tally_->saved() : ""}; }

 private:
  WholeDocument whole_;
  std::optional<Tally> tally_;
};

}  // namespace outfeed
