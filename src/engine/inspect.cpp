#include "engine/inspect.h"

#include "base/interrupt.h"
#include "read/database.h"
#include "read/open_source.h"

namespace outfeed {
namespace {

SourceSample sample_of(Source& source, size_t rows) {
  SourceSample sample = {.schema = source.schema()};
  const std::unique_ptr<Chunk> chunk = source.make_chunk();
  size_t unreadable = 0;
  while (sample.rows.size() + unreadable < rows && source.cut(*chunk)) {
    check_interrupt();
    source.decode(*chunk);
    source.settle(*chunk);
    const Batch& batch = chunk->batch;
    unreadable += batch.bad_rows.size();
    for (size_t row = 0; row < batch.rows() && sample.rows.size() < rows; ++row) {
      auto& values = sample.rows.emplace_back(batch.width);
      for (size_t column = 0; column < batch.width; ++column) {
        if (const Cell& cell = batch.row(row)[column]; !cell.is_null()) values[column] = cell.text();
      }
    }
  }
  return sample;
}

}  // namespace

SourceSample inspect_source(const SourceOptions& options, const Variables& variables, size_t rows, Reporter& reporter) {
  // Not `sampling`, which may miss a column that first appears late in a JSON file.
  const ReadContext context = {variables, reporter};
  return located(options.origins, [&] {
    if (options.file) return sample_of(*open_file_source(options, context), rows);
    const std::unique_ptr<Database> database = connect(*options.database);
    const Selection selection = {.table = options.database->table, .query = options.database->query, .limit = rows};
    return sample_of(*refine(database->select(selection, context), options, context), rows);
  });
}

std::vector<std::string> list_tables(const DatabaseOptions& options) { return connect(options)->tables(); }

}  // namespace outfeed
