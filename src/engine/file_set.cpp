#include "engine/file_set.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "base/padded_text.h"
#include "base/text.h"
#include "deliver/outbox.h"
#include "deliver/packing.h"
#include "engine/existing_file.h"
#include "engine/existing_labels.h"
#include "engine/older_files.h"
#include "script/chooser.h"
#include "write/workbook.h"

namespace outfeed {
namespace {

// Runs `work` on a file's frames, where a bad value belongs to the file and to no row.
template <class Work>
decltype(auto) in_file(const OutputFile& file, const Work& work) {
  try {
    return work();
  } catch (const BadValue& bad) {
    throw Error::bad_data({file.staged.path() == "-" ? "standard output" : file.staged.path()}, bad);
  }
}

}  // namespace

PartEdges part_edges(const Output& output) {
  const OutputSpec& spec = output.spec();
  if (spec.parts == 1) return {};
  return {spec.header_in_all, spec.xml_root_in_all || !output.layout().format.is(OutputFormat::xml),
          spec.trailer_in_all};
}

struct FileSet::Index {
  absl::flat_hash_map<std::string_view, Series*, PaddedHash, PaddedEqual> by_key;
  // By name_on_any_disk().
  absl::flat_hash_map<std::string, const OutputFile*> by_name;
  // A job with no state numbers its files afresh.
  absl::flat_hash_map<std::string, int64_t> sequences;
};

FileSet::FileSet(const Output& output, const FileSetContext& context)
    : output_(output),
      spec_(output.spec()),
      context_(context),
      edges_(part_edges(output)),
      index_(std::make_unique<Index>()),
      leaves_open_(context.run.purpose == Purpose::run && !context.rehearsing && spec_.deliver.empty() &&
                   is_appended_to_later(context.run.job, context.spec, spec_)),
      late_cells_(context.schema.size()) {
  if (output.path().asks_script() && context.run.options.runs_scripts) {
    chooser_ = std::make_unique<Chooser>(spec_.script->code, context.schema, context.run.job.variables.clock());
  }
}

FileSet::~FileSet() = default;

void FileSet::add_bulk(const Parcel& parcel) {
  ParcelRow run = {.laid = {.bytes = parcel.bytes.view(), .count = parcel.total(), .facts = parcel.inputs.view()}};
  if (parcel.rows() > 0) add_row(run);
}

void FileSet::adopt(std::string_view key, int64_t part, uint64_t rows, const HandedFile& handed) {
  Buffer padded;
  padded.append(key);
  const auto found = index_->by_key.find(padded.view());
  OutputFile& file = new_file(found == index_->by_key.end() ? new_series(padded.view()) : *found->second, part);
  file.staged.adopt(handed);
  rows_ += file.rows = rows;
}

bool FileSet::add_items(std::string_view items) {
  const uint64_t limit = spec_.limit.value_or(UINT64_MAX);
  std::vector<Cell> chosen;
  if (chooser_) {
    std::vector<std::string_view> rows;
    for (const Item item : Items(items)) {
      if (rows_ + rows.size() < limit) rows.push_back(output_.unpack(item).script_cells);
    }
    chooser_->choose(rows, chosen);
  }
  Buffer key;
  size_t index = 0;
  for (const Item item : Items(items)) {
    if (rows_ == limit || (chooser_ && index == chosen.size())) return false;
    ParcelRow row = output_.unpack(item);
    if (output_.path().asks_script()) {
      key.clear();
      key.append(row.path_key);
      PathTemplate::write_key_value(chooser_ ? chosen[index++] : Cell(), key);
      row.path_key = key.view();
    }
    try {
      add_row(row);
    } catch (const BadValue& bad) {
      throw Error::bad_data(place_of(row), bad);
    }
  }
  return rows_ < limit;
}

RowPlace FileSet::place_of(const ParcelRow& row) const {
  return output_.carries_place() ? row.place.among(context_.sources) : RowPlace();
}

void FileSet::add_row(ParcelRow& row) {
  Series* series = series_.empty() ? nullptr : &series_.front();
  if (output_.path().splits()) {
    const auto found = index_->by_key.find(row.path_key);
    series = found == index_->by_key.end() ? nullptr : found->second;
  }
  const int64_t part = spec_.parts == 1 ? 1 : part_of(rows_taken());
  // No file is begun for a row that turns out to be rejected, so it is tried first as if in a new file.
  const bool rolls = series != nullptr && series->files.back()->rows == spec_.max_rows;
  const bool stays = series != nullptr && !rolls && (series->numbers.part == part || continues_in_next_part());
  if (output_.lays_out_late() && !lay_out(row, stays ? series : nullptr, part)) return;

  if (series == nullptr || rolls || series->numbers.part != part || (spec_.max_bytes && is_full(*series, row.laid)))
      [[unlikely]] {
    if (series == nullptr) series = &new_series(row.path_key);
    move_to_part(*series, part, &row.laid);
    if (output_.lays_out_late() && !lay_out(row, series, part)) return;
    if (spec_.max_bytes && is_full(*series, row.laid)) {
      throw BadValue(std::nullopt, "this row does not fit in a file with its header and trailer", "raise `max_bytes`");
    }
  }

  OutputFile& file = *series->files.back();
  rows_ += row.laid.count.rows;
  file.rows += row.laid.count.rows;
  if (context_.note_written) context_.note_written(row.place);
  if (file.rows > context_.run.preview_rows && context_.run.purpose == Purpose::preview) {
    cut_short_ = true;
    return;
  }
  in_file(file, [&] { series->document->add(row.laid); });
  if (file.row_texts != nullptr) [[unlikely]] {
    pack_row(row.laid.bytes, output_.layout().format.line_end(), output_.layout().format.encoding(), row_text_);
    file.row_texts->append(row_text_.view());
  }
}

bool FileSet::is_full(Series& series, const LaidRow& row) {
  return in_file(*series.files.back(), [&] { return !series.document->fits(row, *spec_.max_bytes); });
}

// With no series, only tries the row: it is laid out again once its file is known. Returns false if it was rejected.
bool FileSet::lay_out(ParcelRow& row, const Series* series, int64_t part) {
  Counters counters = {.row_number = 1, .group_number = 1, .group_count = 1, .record_count = 1};
  if (series != nullptr) counters = series->document->counters_for(row.laid);
  counters.part = part;
  Workspace& workspace = scratch_.workspace;
  const uint64_t truncated = workspace.truncated;
  workspace.arena.clear();
  late_bytes_.clear();
  // The same row is counted once, however often it is laid out.
  const bool is_again = !row.laid.bytes.empty();
  try {
    row.laid.count = output_.lay_out(row.unlaid, counters, late_cells_.data(), workspace, late_bytes_);
  } catch (const BadValue& bad) {
    workspace.truncated = truncated;
    ++rejected_;
    const auto* child = dynamic_cast<const BadChild*>(&bad);
    if (!context_.rehearsing)
      context_.rejects.add_row(place_of(row), child != nullptr ? std::optional(child->place) : std::nullopt, bad,
                               Output::raw_record(row.unlaid));
    return false;
  }
  if (is_again) workspace.truncated = truncated;
  row.laid.bytes = late_bytes_.view();
  return true;
}

// The inverse of rows_before_part().
int64_t FileSet::part_of(uint64_t row) const {
  if (context_.part) return *context_.part;
  const uint64_t size = context_.rows / spec_.parts;
  const uint64_t in_larger_parts = context_.rows % spec_.parts * (size + 1);
  if (row < in_larger_parts) return row / (size + 1) + 1;
  return size == 0 ? spec_.parts
                   : std::min<uint64_t>(context_.rows % spec_.parts + (row - in_larger_parts) / size + 1, spec_.parts);
}

// Whether a series' last file here is also the last of the parts that it joins, which other workers may write.
bool FileSet::ends_document(int64_t part) const {
  if (!context_.part || !edges_.joined() || part == spec_.parts) return true;
  return spec_.if_empty == IfEmpty::skip && rows_before_part(part + 1, context_.rows, spec_.parts) == context_.rows;
}

FileSet::Series& FileSet::new_series(std::string_view key) {
  if (output_.path().splits() && series_.size() == spec_.max_files) {
    throw output_.path().fault(
        key, fmt::format("would make more than the {} that `max_files` allows", counted(spec_.max_files, "file")),
        "raise it, or split by something with fewer values");
  }
  Series& series = series_.emplace_back();
  series.key.append(key);
  series.numbers.part = context_.part.value_or(1) - 1;
  index_->by_key.emplace(series.key.view(), &series);
  return series;
}

// Ends the series' file, if it has one, and begins its next. Parts that got no row are written on the way.
void FileSet::move_to_part(Series& series, int64_t part, const LaidRow* first) {
  const bool writes_empty_parts = !output_.path().splits() && spec_.if_empty != IfEmpty::skip;
  do {
    if (series.document) end_file(series, !continues_in_next_part());
    const int64_t next = writes_empty_parts ? std::min(series.numbers.part + 1, part) : part;
    begin_file(series, next, next == part ? first : nullptr);
  } while (series.numbers.part < part);
}

OutputFile& FileSet::new_file(Series& series, int64_t part) {
  series.numbers.part = part;
  series.numbers.file_number = spec_.parts > 1 ? part : series.numbers.file_number + 1;
  series.numbers.sequence = take_sequence(series);
  OutputFile& file = *series.files.emplace_back(&files_.emplace_back(stage(series)));
  index_->by_name.emplace(name_on_any_disk(file.staged.path()), &file);
  file.key = series.key.view();
  return file;
}

void FileSet::begin_file(Series& series, int64_t part, const LaidRow* first) {
  OutputFile& file = new_file(series, part);
  const std::string& path = file.staged.path();
  JobState* state = context_.run.state;
  if (delivers_rows(spec_.deliver) && state != nullptr && !state->read_only() && !context_.rehearsing) {
    file.row_texts = &Outbox(*state).stage_copy(context_.publication, true);
  }

  if (!series.document) {
    std::deque<Forecast>* forecasts = context_.forecasts;
    const bool foresees = forecasts != nullptr && !context_.rehearsing && documents_ < forecasts->size();
    series.document.emplace(output_.layout(), edges_, foresees ? &(*forecasts)[documents_++] : nullptr, scratch_);
    if (context_.rehearsing) series.document->record_into(forecasts->emplace_back());
    if (context_.part && edges_.joined()) {
      series.document->write_only(part, static_cast<int64_t>(rows_before_part(part, context_.rows, spec_.parts)),
                                  context_.whole);
    }
  }
  const bool is_shared = !context_.rehearsing && context_.run.shared_files.has(path);
  // With no row, the source may not even have said what its columns are.
  if (!is_shared && first != nullptr) require_same_labels(file.staged, output_);
  const bool continues =
      is_shared ? file.size() + file.staged.existing_size() > 0 : continue_file(file.staged, output_.layout());
  in_file(file, [&] {
    series.document->begin_part(file, series.numbers, first, continues);
    if (continues && !is_shared) file.staged.set_fallback_head(series.document->omitted_head());
  });
}

void FileSet::end_file(Series& series, bool last) {
  in_file(*series.files.back(), [&] { series.document->end_part(last); });
  if (!last) return;
  for (OutputFile* file : std::exchange(series.files, {})) {
    if (spec_.max_bytes && file->size() > *spec_.max_bytes) {
      throw Error::bad_data({file->staged.path()}, "its header and trailer take it past `max_bytes`",
                            "raise `max_bytes`");
    }
    leaves_open_ ? context_.run.shared_files.keep_open(file->staged, output_) : file->staged.close();
    if (file->row_texts != nullptr) file->row_texts->close();
  }
  series.document.reset();
}

std::string FileSet::name_on_any_disk(const std::string& path) const {
  return spec_.case_sensitive_names ? path : folded_name(path);
}

const OutputFile* FileSet::file_named_like(const std::string& path) const {
  const auto found = index_->by_name.find(name_on_any_disk(path));
  return found == index_->by_name.end() ? nullptr : found->second;
}

StagedFile& FileSet::stage(const Series& series) {
  const PathTemplate& naming = output_.path();
  const std::string path = context_.run.resolved(naming.name(series.key.view(), series.numbers));
  if (const OutputFile* clash = file_named_like(path)) {
    const std::string& other = clash->staged.path();
    if (other == path) {
      throw naming.fault(series.key.view(), fmt::format("gives the name {}, as other rows do", path),
                         "put more between the placeholders of `path`");
    }
    throw naming.fault(series.key.view(),
                       fmt::format("gives the name {}, which differs from {} only in letter case", path, other),
                       "make the values alike, as with {=upper(x)}, or set `case_sensitive_names`");
  }
  context_.run.sources.refuse_as_output(path, spec_.path.origin);
  if (!context_.rehearsing) {
    if (StagedFile* shared = context_.run.shared_files.take(path, output_)) return *shared;
  }

  StageOptions options = {.if_exists = spec_.if_exists,
                          .patchable = leaves_open_ || output_.layout().patches(),
                          .hashed = leaves_open_ || spec_.manifest || !spec_.deliver.empty()};
  if (const XmlTools* tools = output_.xml_tools()) {
    options.convert = [tools, path](File& plain, const ByteSink& sink) { tools->apply(plain, path, sink); };
    options.check_size = [tools, path](uint64_t size) { tools->check_size(size, path); };
  } else if (output_.layout().format.is(OutputFormat::xlsx)) {
    options.convert = [threads = context_.run.options.threads](File& plain, const ByteSink& sink) {
      write_workbook(plain, sink, threads);
    };
  }
  if (context_.rehearsing) options = {.if_exists = IfExists::replace, .patchable = options.patchable};
  return located(spec_.origins, [&]() -> StagedFile& { return context_.publication.stage(path, std::move(options)); });
}

int64_t FileSet::take_sequence(const Series& series) {
  if (!output_.numbers_files()) return 1;
  const SequenceSpec sequence = spec_.sequence.value_or(SequenceSpec());
  const std::string key = context_.spec.name + output_.path().sequence_key(series.key.view());
  JobState* state = context_.run.state;
  if (state == nullptr || context_.rehearsing)
    return index_->sequences.try_emplace(key, sequence.start).first->second++;
  constexpr std::array kPeriods = {"", "%Y-%m-%d", "%Y-%m", "%Y"};
  const Clock& clock = context_.run.job.variables.clock();
  return state->next_sequence(
      key, absl::FormatTime(kPeriods[static_cast<size_t>(sequence.reset)], clock.start, clock.local_zone),
      sequence.start);
}

void FileSet::finish() {
  const bool splits = output_.path().splits();
  if (rows_ == 0 && spec_.if_empty == IfEmpty::fail && context_.run.purpose == Purpose::run) {
    throw Error::bad_data({output_.path().outline("*")}, "there is no row to write, and `if_empty` is \"fail\"");
  }
  if (!splits &&
      (spec_.if_empty == IfEmpty::write || ((rows_ > 0 || context_.part) && spec_.if_empty == IfEmpty::fail))) {
    Series& only = series_.empty() ? new_series({}) : series_.front();
    const int64_t last_part = context_.part.value_or(spec_.parts);
    if (only.numbers.part < last_part) move_to_part(only, last_part, nullptr);
  }
  for (Series& series : series_) {
    if (series.document) end_file(series, ends_document(series.numbers.part));
  }
  if (spec_.if_exists != IfExists::replace || context_.run.purpose != Purpose::run || context_.rehearsing) return;
  report_older_files(output_, context_.run, [&](const std::string& path) {
    const OutputFile* file = file_named_like(path);
    return file != nullptr && file->staged.path() == path;
  });
}

}  // namespace outfeed
