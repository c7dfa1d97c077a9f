#include "engine/cluster/worker.h"

#include "base/interrupt.h"
#include "engine/cluster/output_count.h"

namespace outfeed {
namespace {

// The records of a batch that could not be read and the rows that could not be written, in source order.
std::vector<ShareFault> share_faults(const Batch& batch, const Sifted& sifted, uint64_t lines_before) {
  std::vector<ShareFault> faults;
  const auto add = [&](uint64_t line, const BadValue& bad, const std::string& raw, bool is_warning) {
    faults.push_back({batch.source, std::string(batch.unit), batch.first_line + line - lines_before, bad.column,
                      bad.value.has_value(), bad.value.value_or(""), bad.problem, bad.fix, raw, is_warning});
  };
  for (const RowFault& row : sifted.faults) add(row.line, row.fault, row.raw, row.is_warning);
  for (const BadRow& record : batch.bad_rows) add(record.line, record.fault, record.raw, false);
  std::ranges::stable_sort(faults, {}, &ShareFault::line);
  return faults;
}

std::vector<ShareCount> count_own_shares(Worker& worker, const std::vector<Share>& shares, uint64_t number,
                                         uint64_t workers) {
  std::vector<ShareCount> counts;
  for (size_t index = shares.size() * number / workers; index < shares.size() * (number + 1) / workers; ++index) {
    try {
      counts.push_back(worker.count(shares[index]));
    } catch (const Error& error) {
      if (error.code() != ExitCode::bad_data) throw;
      counts.push_back({.is_sound = false});
    }
  }
  return counts;
}

WorkerReport follow_plan(const Plan& plan, const std::string& plan_path, const ExportSpec& spec, RunContext& run,
                         uint64_t number) {
  if (local_utc_offset(run.job.variables.clock()) != plan.utc_offset) {
    throw Error::failed("its machine is in another time zone", "set the job's `timezone`");
  }
  if (!plan.snapshot.empty()) dynamic_cast<SharedSnapshot&>(run.sources.database(spec.source)).join(plan.snapshot);
  ExportRun exported(spec, run);
  Worker worker(exported);
  if (plan.wholes.empty()) return {.counts = count_own_shares(worker, plan.shares, number, spec.outputs[0].parts)};
  Publication publication({.threads = run.options.threads, .lent_name = plan_path}, run.observer);
  return worker.write_part(plan, static_cast<int64_t>(number) + 1, publication);
}

}  // namespace

bool Worker::read(Slice& slice, const ScanStages& stages) {
  const std::unique_ptr<Source> source = export_.open_source();
  sliceable(*source).narrow(slice);
  const auto copies = [](const OutputSpec& output) { return output.format.format == OutputFormat::source; };
  // A glob checks that its files are spelt alike only once it has been asked.
  if (std::ranges::any_of(export_.spec_.outputs, copies)) source->envelope();
  if (export_.rejects_.ends_run())
    source->use_columns(column_mask(source->schema().size(), export_.sieve_->used_columns()));
  return scan(*source, export_.run_.options.threads, stages);
}

ShareCount Worker::count(const Share& share) {
  Sieve& sieve = *export_.sieve_;
  std::vector<OutputCount> outputs(sieve.outputs().begin(), sieve.outputs().end());
  // Only laying a row out shows whether it will be rejected.
  const bool rejects = !export_.rejects_.ends_run();
  const bool lays_out = rejects || std::ranges::any_of(outputs, &OutputCount::has_totals);
  if (!lays_out) sieve.count_only();
  const bool sifts = lays_out || !sieve.passes_all();
  const uint64_t most_rejected = rejects ? export_.spec_.max_rejects : 0;

  ShareCount count;
  uint64_t warnings = 0;
  uint64_t rejected = 0;
  std::vector<Sifted> sifted(slots_for(export_.run_.options.threads));
  const auto transform = [&](const Batch& batch, size_t slot) {
    if (sifts) sieve.sift(batch, {}, sifted[slot]);
  };
  const auto consume = [&](const Batch& batch, size_t slot) {
    count.read += batch.rows() + batch.bad_rows.size() + batch.skipped;
    count.filtered += sifted[slot].filtered + batch.skipped;
    if (!sifts) outputs[0].add(WholeDocument{static_cast<int64_t>(batch.rows())});
    try {
      for (size_t output = 0; sifts && output < outputs.size(); ++output)
        outputs[output].add(sifted[slot].parcels[output]);
    } catch (const BadValue& bad) {
      throw Error::bad_data({batch.source}, bad);
    }
    for (ShareFault& fault : share_faults(batch, sifted[slot], share.lines_before)) {
      ++(fault.is_warning ? warnings : rejected);
      if (!fault.is_warning || warnings <= kMostRowWarnings) count.faults.push_back(std::move(fault));
    }
    return rejected <= most_rejected;
  };
  Slice slice = {share.begin, share.end, share.lines_before};
  read(slice, {.transform = transform, .consume = consume});
  count.is_sound = slice.ends_between_records;
  count.lines = slice.lines;
  for (const OutputCount& output : outputs) count.outputs.push_back(output.whole());
  count.unlisted_warnings = warnings - std::min(warnings, kMostRowWarnings);
  return count;
}

WorkerReport Worker::write_part(const Plan& plan, int64_t part, Publication& publication) {
  std::vector<Window> windows;
  for (Output& output : export_.sieve_->outputs()) {
    FileSetContext context = export_.file_context(publication);
    context.whole = plan.wholes.at(windows.size());
    context.rows = context.whole.rows;
    context.part = part;
    export_.lanes_.emplace_back(output).files.emplace(output, context);
    windows.push_back({rows_before_part(part, context.rows, output.spec().parts),
                       rows_before_part(part + 1, context.rows, output.spec().parts)});
  }
  for (const Share& share : plan.shares) {
    bool is_needed = false;
    for (size_t output = 0; output < windows.size(); ++output) is_needed |= windows[output].meets(share.rows[output]);
    if (is_needed) write_share(share, windows, publication);
    for (size_t output = 0; output < windows.size(); ++output) windows[output].passed += share.rows[output];
  }

  WorkerReport report = {.truncated = truncated_};
  for (size_t output = 0; output < windows.size(); ++output) {
    FileSet& files = *export_.lanes_[output].files;
    files.finish();
    report.truncated += files.truncated();
    for (const OutputFile& file : files.files()) {
      check_interrupt();
      report.files.push_back({output, std::string(file.key), file.rows, file.staged.hand_over()});
    }
  }
  return report;
}

void Worker::write_share(const Share& share, std::vector<Window> windows, Publication& publication) {
  std::vector<uint64_t> counted_ends = share.rows;
  for (size_t output = 0; output < windows.size(); ++output) counted_ends[output] += windows[output].passed;
  std::vector<Sifted> sifted(slots_for(export_.run_.options.threads));
  std::vector<PendingWrites> writes(sifted.size());
  const auto consume = [&](const Batch& batch, size_t slot) {
    const bool more = take(batch, sifted[slot], windows);
    publication.take_writes(writes[slot]);
    return more;
  };
  Slice slice = {share.begin, share.end, share.lines_before};
  const bool is_whole =
      read(slice, {.transform = [&](const Batch& batch, size_t slot) { export_.sieve_->sift(batch, {}, sifted[slot]); },
                   .consume = consume,
                   .finish = [&](size_t slot) { writes[slot].run(); }});
  if (is_whole && !std::ranges::equal(windows, counted_ends, {}, &Window::passed)) {
    throw Error::failed("the source's rows are not those that were counted", "run again once it has stopped changing");
  }
}

// Passes on the batch's rows that are in the part. Returns whether the part has more to come.
bool Worker::take(const Batch& batch, Sifted& sifted, std::vector<Window>& windows) {
  // Rejects were reported when they were counted.
  if (export_.rejects_.ends_run()) export_.report_faults(batch, sifted);
  bool is_first = true;
  for (size_t output = 0; output < windows.size(); ++output) {
    Window& window = windows[output];
    Parcel& parcel = sifted.parcels[output];
    ExportRun::Lane& lane = export_.lanes_[output];
    const uint64_t rows = parcel.rows();
    // Several workers may read a batch. The one that has its first row answers for its cut values.
    if (rows > 0 && std::exchange(is_first, false) && window.meets(1)) truncated_ += sifted.workspace.truncated;
    if (window.meets(rows)) {
      const uint64_t first = window.begin - std::min(window.begin, window.passed);
      const uint64_t end = std::min(rows, window.end - window.passed);
      if (end - first < rows) {
        parcel.keep(first, end);
        if (!lane.output.writes_in_bulk()) lane.output.seal(batch, parcel);
      }
      export_.pass_on(parcel, batch, lane);
    }
    window.passed += rows;
  }
  return std::ranges::any_of(windows, [](const Window& window) { return window.passed < window.end; });
}

ExitCode run_worker(const Job& job, const RunOptions& options, const std::string& plan_path, uint64_t number) {
  const Plan plan = load_plan(plan_path);
  const ExportSpec& spec = *chosen_exports(job, {.only = {plan.export_name}}).front();
  if (number >= static_cast<uint64_t>(spec.outputs[0].parts)) return ExitCode::done;
  // The run that made the plan gives the warnings.
  RunObserver silent;
  RunContext run = {job, options, silent, Purpose::worker, nullptr, 0, plan.run_number};
  WorkerReport report;
  try {
    report = follow_plan(plan, plan_path, spec, run, number);
  } catch (const Error& error) {
    check_interrupt();
    const std::string message = error.what();
    const size_t place_end = message.find(": " + error.problem());
    report = {.code = error.code(),
              .place = message.substr(0, place_end == std::string::npos ? 0 : place_end),
              .problem = error.problem(),
              .fix = error.fix()};
  }
  save_report(report, plan_path, number);
  return report.code;
}

}  // namespace outfeed
