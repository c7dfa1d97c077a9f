#include "read/csv/csv_source.h"

#include <fmt/core.h>

#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "read/csv/boundary.h"
#include "read/csv/decoder.h"
#include "read/csv/preamble.h"

namespace outfeed {
namespace {

// How many blocks cut() reads in search of a record's end before it leaves the record to settle().
constexpr size_t kMostCsvBlocks = 16;

struct CsvChunk : Chunk {
  Buffer text;
  bool last = false;
  WindowIndex index;
  CsvProgress progress;
  size_t blank_lines = 0;
};

// cut() guesses where a chunk's last record ends. The guess was right if decoding the chunk leaves nothing over, and
// only then was the next chunk decoded from a true start; otherwise settle() decodes that one again.
class CsvSource : public Source {
 public:
  CsvSource(CsvPreamble preamble, std::string name, const ReadContext& context)
      : name_(std::move(name)),
        reporter_(context.reporter),
        block_size_(context.chunk_bytes),
        envelope_(std::move(preamble.envelope)),
        decoder_(std::move(preamble.table)),
        input_(std::move(preamble.records)),
        at_end_(decoder_.table().schema.size() == 0),
        next_line_(preamble.first_line) {}

  const Schema& schema() const override { return decoder_.table().schema; }
  std::optional<Envelope> envelope() const override { return envelope_; }
  void use_columns(const std::vector<bool>& used) override { decoder_.use_columns(used); }
  std::unique_ptr<Chunk> make_chunk() const override { return std::make_unique<CsvChunk>(); }
  std::optional<double> progress() const override { return input_->progress(); }

  bool cut(Chunk& any_chunk) override {
    if (at_end_) return false;
    auto& chunk = static_cast<CsvChunk&>(any_chunk);
    // Otherwise every chunk in flight would in time hold the memory of the longest record.
    if (chunk.text.capacity() > 4 * kMostCsvBlocks * block_size_) {
      chunk.text = {};
      chunk.batch = {};
    }

    Buffer& text = chunk.text;
    text.clear();
    text.append(tail_.view());
    const size_t end = read_records(text);
    tail_.clear();
    tail_.append(text.view().substr(end));
    text.resize(end);
    chunk.last = at_end_;
    return true;
  }

  void decode(Chunk& any_chunk) override {
    auto& chunk = static_cast<CsvChunk&>(any_chunk);
    chunk.progress = decoder_.decode(chunk.text.view(), chunk.last, chunk.index, chunk.batch);
    chunk.batch.source = name_;
    chunk.blank_lines = chunk.batch.skipped;
  }

  bool settle(Chunk& any_chunk) override {
    auto& chunk = static_cast<CsvChunk&>(any_chunk);
    refuse_broken_record();
    chunk.batch.first_line = next_line_;
    const bool started_right = leftover_.empty();
    if (!started_right) {
      leftover_.append(chunk.text.view());
      // Trying again only once the text has doubled keeps the work on a long record linear.
      if (!chunk.last && leftover_.size() <= std::min(2 * tried_size_, kMaxRecordBytes)) {
        chunk.batch.reset(schema().size());
        return false;
      }
      chunk.text = std::exchange(leftover_, {});
      decode(chunk);
    }
    leftover_.append(chunk.text.view().substr(chunk.progress.position.offset));
    tried_size_ = leftover_.size();
    is_too_long_ = tried_size_ > kMaxRecordBytes;
    has_unclosed_quote_ = chunk.progress.has_unclosed_quote;
    next_line_ += chunk.progress.position.line;
    blank_lines_ += chunk.blank_lines;
    return started_right;
  }

  void finish() override {
    refuse_broken_record();
    if (schema().size() == 1 && blank_lines_ > 0) {
      reporter_.warn(fmt::format(
          "{} has one column, so the {} skipped may be NULL; set `keep_empty_rows` if so, or `skip_rows` for a title",
          name_, counted(blank_lines_, "blank line")));
    }
  }

 private:
  // Adds input to the text, and returns how much of it makes the chunk.
  size_t read_records(Buffer& text) {
    for (size_t wanted = block_size_;; wanted = text.size()) {
      char* to = text.room(wanted);
      const size_t got = input_->read(to, wanted);
      text.set_end(to + got);
      at_end_ = got < wanted;
      if (at_end_) return text.size();
      if (const size_t end = guess_last_record_end(text.view(), decoder_.table().syntax.dialect)) return end;
      if (text.size() >= kMostCsvBlocks * block_size_) return text.size() - (text.back() == '\r' ? 1 : 0);
    }
  }

  // Thrown after the chunk that found it, so that a fault in the rows above is the one reported.
  void refuse_broken_record() const {
    if (has_unclosed_quote_ || is_too_long_) throw broken_csv_record({name_, next_line_}, has_unclosed_quote_);
  }

  const std::string name_;
  Reporter& reporter_;
  const size_t block_size_;
  const Envelope envelope_;
  CsvDecoder decoder_;

  // For cut().
  const std::unique_ptr<ByteStream> input_;
  Buffer tail_;
  bool at_end_;

  // For settle(). The leftover starts with a record, on next_line_.
  Buffer leftover_;
  size_t tried_size_ = 0;
  uint64_t next_line_;
  uint64_t blank_lines_ = 0;
  bool has_unclosed_quote_ = false;
  bool is_too_long_ = false;
};

}  // namespace

std::unique_ptr<Source> open_csv(std::unique_ptr<ByteStream> bytes, const std::string& path,
                                 const SourceOptions& options, const ReadContext& context) {
  return std::make_unique<CsvSource>(read_csv_preamble(std::move(bytes), path, options, context), input_name(path),
                                     context);
}

}  // namespace outfeed
