#pragma once

#include <memory>

#include "read/ebcdic/field_decoder.h"
#include "read/ebcdic/record_plan.h"
#include "read/fixed/framer.h"
#include "read/fixed/record_layout.h"

namespace outfeed {

// The layout that a copybook describes.
class CopybookLayout : public RecordLayout {
 public:
  // The options must have `file`.
  CopybookLayout(RecordPlan plan, const SourceOptions& options, const Encoding& encoding);

  // With all tables full, or as `record_length` says.
  size_t length() const { return length_; }
  // For records that only their own counts and types give a length to. It must not outlive the layout.
  std::unique_ptr<Framer> measuring_framer() const;

  const Schema& schema() const override { return plan_.schema; }
  void use_columns(const std::vector<bool>& used) override;
  void read(RecordReading& reading) const override;

 private:
  class Walk;
  class MeasuringFramer;

  RecordPlan plan_;
  FieldDecoder decoder_;
  size_t length_;
  uint64_t first_offset_;
  bool tables_shrink_;
  // A record ends where its descriptor says, so bytes past its last field are not just padding.
  bool checks_length_;
  // For each column, whether it is text that need not be read.
  std::vector<char> is_skipped_;
};

}  // namespace outfeed
