#include "read/json/flatten.h"

#include "base/ordered_map.h"
#include "read/json/flattener.h"
#include "read/json/syntax.h"

namespace outfeed {
namespace {

constexpr uint64_t kFlattenSampleRows = 1000;

Flattener::KeyId key_of_column(size_t column) { return static_cast<Flattener::KeyId>(column + 1); }

// A copy that ends in the NUL that the parser needs.
std::string_view terminated_copy(const Cell& cell, Arena& arena) {
  char* const end = copy_padded(cell.text(), arena.room(cell.size + 1));
  *end = '\0';
  return arena.finish(end + 1).substr(0, cell.size);
}

// Returns false for a value that is not JSON, which SQLite and MariaDB can hold in a JSON column.
bool read_json_cell(std::string_view text, size_t column, Flattener& flattener, Cell* row, Arena& arena,
                    const Batch& batch, size_t index) {
  try {
    const char* const end = flattener.read(skip_json_space(text.data()), key_of_column(column), row, arena);
    return skip_json_space(end) == text.end();
  } catch (const JsonFault& fault) {
    if (fault.expected == nullptr) throw json_too_deep(batch.place(batch.line_of(index)));
    return false;
  }
}

void learn_json_cells(const Batch& batch, const Schema& schema, Flattener& flattener) {
  Arena arena;
  Cell unused;
  for (size_t column = 0; column < schema.size(); ++column) {
    for (size_t index = 0; schema[column].is_json && index < batch.rows(); ++index) {
      const Cell& cell = batch.row(index)[column];
      if (cell.is_null()) continue;
      arena.clear();
      const std::string_view text = terminated_copy(cell, arena);
      if (!read_json_cell(text, column, flattener, &unused, arena, batch, index)) {
        flattener.learn_plain(key_of_column(column));
      } else if (flattener.met_unknown()) {
        flattener.learn(skip_json_space(text.data()), key_of_column(column), batch.place(batch.line_of(index)));
      }
    }
  }
}

Flattener find_json_keys(Source& source, const ReadContext& context) {
  const Schema& schema = source.schema();
  Flattener flattener;
  std::vector<bool> used;
  for (const Column& column : schema.columns()) {
    flattener.add_top_key(column.name);
    used.push_back(column.is_json);
  }
  source.use_columns(used);
  std::vector<std::unique_ptr<Chunk>> chunks(slots_for(context.threads));
  for (auto& chunk : chunks) chunk = source.make_chunk();
  uint64_t rows = 0;
  bool enough = false;
  const auto learn = [&](size_t slot) {
    source.settle(*chunks[slot]);
    learn_json_cells(chunks[slot]->batch, schema, flattener);
    rows += chunks[slot]->batch.rows();
    enough = context.sampling && rows >= kFlattenSampleRows;
    return !enough;
  };
  ordered_map(context.threads, {.produce = [&](size_t slot) { return source.cut(*chunks[slot]); },
                                .transform = [&](size_t slot) { source.decode(*chunks[slot]); },
                                .consume = learn});
  if (!enough) source.finish();
  return flattener;
}

struct FlattenedChunk : Chunk {
  std::unique_ptr<Chunk> inner;
  Flattener flattener;
};

class FlattenedSource : public Source {
 public:
  FlattenedSource(std::unique_ptr<Source> inner, Flattener flattener, const ReadContext& context)
      : inner_(std::move(inner)), flattener_(std::move(flattener)), sampling_(context.sampling) {
    std::vector<Column> columns;
    for (auto& flat : flattener_.fix_columns(true, context.reporter)) {
      const Column& origin = inner_->schema()[flat.top_key - key_of_column(0)];
      columns.push_back(origin.is_json ? Column{std::move(flat.name)} : origin);
    }
    schema_ = Schema(std::move(columns));
  }

  const Schema& schema() const override { return schema_; }

  std::unique_ptr<Chunk> make_chunk() const override {
    auto chunk = std::make_unique<FlattenedChunk>();
    chunk->inner = inner_->make_chunk();
    chunk->flattener = flattener_;
    return chunk;
  }

  bool cut(Chunk& chunk) override { return inner_->cut(*static_cast<FlattenedChunk&>(chunk).inner); }

  void decode(Chunk& any_chunk) override {
    auto& chunk = static_cast<FlattenedChunk&>(any_chunk);
    inner_->decode(*chunk.inner);
    flatten(chunk);
  }

  bool settle(Chunk& any_chunk) override {
    auto& chunk = static_cast<FlattenedChunk&>(any_chunk);
    const bool unchanged = inner_->settle(*chunk.inner);
    if (!unchanged) flatten(chunk);
    chunk.batch.source = chunk.inner->batch.source;
    chunk.batch.unit = chunk.inner->batch.unit;
    chunk.batch.first_line = chunk.inner->batch.first_line;
    return unchanged;
  }

  void finish() override { inner_->finish(); }
  std::optional<double> progress() const override { return inner_->progress(); }

 private:
  void flatten(FlattenedChunk& chunk) const {
    const Batch& from = chunk.inner->batch;
    Batch& batch = chunk.batch;
    batch.reset(schema_.size());
    batch.skipped = from.skipped;
    for (const BadRow& bad : from.bad_rows) batch.bad_rows.push_back({bad.line, bad.fault, bad.raw});
    for (size_t index = 0; index < from.rows(); ++index) {
      Cell* const row = batch.cells.extend(batch.width);
      std::fill_n(row, batch.width, Cell());
      if (std::optional<BadRow> bad = flatten_row(chunk, index, row)) {
        batch.cells.set_end(row);
        batch.bad_rows.push_back(std::move(*bad));
      } else {
        batch.records.push_back({kNoText, 0, static_cast<uint32_t>(from.line_of(index))});
      }
    }
    std::sort(batch.bad_rows.begin(), batch.bad_rows.end(),
              [](const BadRow& left, const BadRow& right) { return left.line < right.line; });
  }

  std::optional<BadRow> flatten_row(FlattenedChunk& chunk, size_t index, Cell* row) const {
    const Batch& from = chunk.inner->batch;
    Arena& arena = chunk.batch.arena;
    const Schema& columns = inner_->schema();
    for (size_t column = 0; column < from.width; ++column) {
      const Cell& cell = from.row(index)[column];
      if (cell.is_null()) continue;
      bool unknown = false;
      if (columns[column].is_json &&
          read_json_cell(terminated_copy(cell, arena), column, chunk.flattener, row, arena, from, index)) {
        if (std::optional<BadValue> flaw = chunk.flattener.flaw()) {
          return BadRow{from.line_of(index), flaw->in_column(columns[column].name), std::string(cell.text())};
        }
        unknown = chunk.flattener.met_unknown();
      } else if (const auto own = flattener_.column_of(key_of_column(column))) {
        row[*own] = cell;
      } else {
        unknown = true;
      }
      if (unknown && !sampling_) {
        throw Error::failed("the query gave other JSON keys when it was run again for `flatten`",
                            "use a query that gives the same rows each time");
      }
    }
    return std::nullopt;
  }

  std::unique_ptr<Source> inner_;
  Flattener flattener_;
  const bool sampling_;
  Schema schema_;
};

}  // namespace

std::unique_ptr<Source> flatten_json(const std::function<std::unique_ptr<Source>()>& open, const ReadContext& context) {
  std::unique_ptr<Source> source = open();
  const std::vector<Column>& columns = source->schema().columns();
  if (std::none_of(columns.begin(), columns.end(), [](const Column& column) { return column.is_json; })) return source;
  Flattener flattener = find_json_keys(*source, context);
  source.reset();
  return std::make_unique<FlattenedSource>(open(), std::move(flattener), context);
}

}  // namespace outfeed
