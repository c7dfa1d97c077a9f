#pragma once

#include <memory>

#include "read/fixed/framer.h"
#include "read/fixed/record_input.h"
#include "read/fixed/record_layout.h"
#include "read/source.h"

namespace outfeed {

// A file of records whose fields are found by position.
struct RecordFile {
  RecordInput input;
  std::unique_ptr<RecordLayout> layout;
  // May refer to the layout.
  std::unique_ptr<Framer> framer;
  Envelope envelope;
  // What messages call a record.
  std::string_view unit = "record";
  uint64_t skip_rows = 0;
  // The first record after those holds names: it goes into the envelope.
  bool has_header = false;
};

// Bytes that make no whole record end the run, since whatever follows them cannot be trusted.
std::unique_ptr<Source> open_records(RecordFile file, const ReadContext& context);

}  // namespace outfeed
