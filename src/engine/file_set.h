#pragma once

#include <deque>

#include "engine/output.h"
#include "engine/rejects.h"
#include "layout/document.h"

namespace outfeed {

class Chooser;

// One file that an output has staged.
class OutputFile : public Sink {
 public:
  explicit OutputFile(StagedFile& staged) : staged(staged) {}
  void append(std::string_view bytes) override { staged.append(bytes); }
  uint64_t size() const override { return staged.size(); }
  void replace(uint64_t offset, uint64_t old_size, std::string_view bytes) override {
    staged.replace(offset, old_size, bytes);
  }

  StagedFile& staged;
  uint64_t rows = 0;
  // The value that chose it.
  std::string_view key;
  // Set when its rows are delivered one by one: the text of each.
  StagedFile* row_texts = nullptr;
};

struct FileSetContext {
  RunContext& run;
  const ExportSpec& spec;
  const Schema& schema;
  Publication& publication;
  Rejects& rejects;
  // What PackedPlace::file stands for.
  const std::vector<RowPlace>& sources;
  // When set, is told of each row that is written.
  std::function<void(PackedPlace)> note_written;
  // For `parts`: how many rows will come.
  uint64_t rows = 0;
  // Set when the output needs a forecast: one for each document, in order. A rehearsal fills it.
  std::deque<Forecast>* forecasts = nullptr;
  bool rehearsing = false;
  // For a worker: the one part whose rows will come, and the rows of all the parts.
  std::optional<int64_t> part;
  WholeDocument whole;
};

// How many of `rows` come before a part. The first parts take those that are left over.
inline uint64_t rows_before_part(int64_t part, uint64_t rows, uint64_t parts) {
  return rows / parts * (part - 1) + std::min<uint64_t>(rows % parts, part - 1);
}

PartEdges part_edges(const Output& output);

// The one router: answers "which file?" for each row of an output, by value, script, size and part. Rows come in
// their final order, from one thread at a time.
class FileSet {
 public:
  FileSet(const Output& output, const FileSetContext& context);
  ~FileSet();

  // Returns false once the output's `limit` is reached.
  bool add_items(std::string_view items);
  void add_bulk(const Parcel& parcel);
  // In place of rows: a file that a worker wrote. Parts come in order. Throws BadValue, as a row would.
  void adopt(std::string_view key, int64_t part, uint64_t rows, const HandedFile& handed);
  // Ends and closes every file.
  void finish();

  const std::deque<OutputFile>& files() const { return files_; }
  // The rows written or rejected here.
  uint64_t rows_taken() const { return rows_ + rejected_; }
  uint64_t rows() const { return rows_; }
  uint64_t truncated() const { return scratch_.workspace.truncated; }
  // Whether a preview left rows out.
  bool is_cut_short() const { return cut_short_; }

 private:
  // The files of one value: its parts, or those that it rolls through.
  struct Series {
    Buffer key;
    std::optional<Document> document;
    // All that the document has written to. The last is being written.
    std::vector<OutputFile*> files;
    Counters numbers = {.part = 0, .file_number = 0};
  };
  struct Index;

  void add_row(ParcelRow& row);
  bool lay_out(ParcelRow& row, const Series* series, int64_t part);
  Series& new_series(std::string_view key);
  bool is_full(Series& series, const LaidRow& row);
  void move_to_part(Series& series, int64_t part, const LaidRow* first);
  OutputFile& new_file(Series& series, int64_t part);
  void begin_file(Series& series, int64_t part, const LaidRow* first);
  void end_file(Series& series, bool last);
  StagedFile& stage(const Series& series);
  int64_t take_sequence(const Series& series);
  int64_t part_of(uint64_t row) const;
  bool ends_document(int64_t part) const;
  bool continues_in_next_part() const { return edges_.joined(); }
  // Equal for paths that would be one file on some disk.
  std::string name_on_any_disk(const std::string& path) const;
  const OutputFile* file_named_like(const std::string& path) const;
  RowPlace place_of(const ParcelRow& row) const;

  const Output& output_;
  const OutputSpec& spec_;
  FileSetContext context_;
  PartEdges edges_;
  DocumentScratch scratch_;
  std::unique_ptr<Index> index_;
  std::deque<Series> series_;
  std::deque<OutputFile> files_;
  size_t documents_ = 0;
  uint64_t rows_ = 0;
  uint64_t rejected_ = 0;
  bool cut_short_ = false;
  bool leaves_open_;

  std::unique_ptr<Chooser> chooser_;
  std::vector<Cell> late_cells_;
  Buffer late_bytes_;
  Buffer row_text_;
};

}  // namespace outfeed
