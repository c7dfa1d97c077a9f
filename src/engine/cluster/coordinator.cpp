#include "engine/cluster/coordinator.h"

#include <fmt/core.h>

#include "base/interrupt.h"
#include "base/process_group.h"
#include "base/text.h"
#include "engine/cluster/output_count.h"
#include "engine/cluster/worker.h"
#include "read/open_source.h"

namespace outfeed {
namespace {

// A worker reads from the start of the share that holds its first row, so smaller shares waste less.
constexpr size_t kSharesForEachWorker = 32;

// Leaves none of the launcher's children on this machine running.
ProcessEnding run_launcher(const std::vector<std::string>& command) {
  // Time for it to cancel its workers on other machines.
  constexpr std::chrono::seconds kGrace{30};
  const ProcessGroup launcher(command, "the launcher " + command[0]);
  const std::optional<ProcessEnding> ending = launcher.wait(interrupt_requested);
  launcher.stop(kGrace);
  if (!ending || interrupt_requested()) throw Error::interrupted();
  return *ending;
}

Error worker_failure(const WorkerReport& report, uint64_t number) {
  if (report.code == ExitCode::bad_data) return Error::bad_data({report.place}, report.problem, report.fix);
  return Error::failed(
      fmt::format("worker {}: {}{}{}", number, report.place, report.place.empty() ? "" : ": ", report.problem),
      report.fix);
}

}  // namespace

Coordinator::Coordinator(ExportRun& exported)
    : export_(exported), workers_(exported.spec_.outputs[0].parts), stamps_(stamps()) {
  const ExportSpec& spec = export_.spec_;
  RunContext& run = export_.run_;
  for (const Output& output : export_.sieve_->outputs()) refuse_uncuttable(spec, output);
  if (!export_.source_totals_.empty()) {
    throw Error(uncuttable("query", "a record's `query` totals the whole file").locate(spec.origins));
  }
  plan_ = {spec.name, run.run_number, local_utc_offset(run.job.variables.clock())};
  located(run.sources.options(spec.source).origins, [&] {
    if (run.sources.is_database(spec.source))
      plan_.snapshot = dynamic_cast<SharedSnapshot&>(run.sources.database(spec.source)).snapshot();
    const std::vector<uint64_t> edges = sliceable(*export_.source_).edges(workers_ * kSharesForEachWorker);
    for (size_t edge = 1; edge < edges.size(); ++edge) plan_.shares.push_back({edges[edge - 1], edges[edge]});
  });
}

std::vector<std::string> Coordinator::stamps() const {
  const auto& file = export_.run_.sources.options(export_.spec_.source).file;
  std::vector<std::string> stamps = file ? matching_files(file->path) : std::vector<std::string>();
  stamps.push_back(export_.run_.job.file);
  for (std::string& stamp : stamps) {
    if (const auto status = file_status(stamp)) {
      stamp +=
          fmt::format(" {} {} {}.{}", status->st_ino, status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
    }
  }
  return stamps;
}

void Coordinator::run(Publication& publication) {
  for (Output& output : export_.sieve_->outputs())
    export_.lanes_.emplace_back(output).files.emplace(output, export_.file_context(publication));
  try {
    take_counts(run_workers(publication));
    adopt_files(run_workers(publication));
  } catch (const BadValue& bad) {
    throw Error::bad_data({}, bad);
  }
}

std::vector<WorkerReport> Coordinator::run_workers(Publication& publication) const {
  const RunContext& run = export_.run_;
  const std::string plan_path =
      publication.hidden_name(run.resolved(export_.lanes_.front().output.path().outline("1"))) + "plan";
  save_plan(plan_, plan_path);
  std::vector<std::string> command = run.options.launcher;
  command.push_back(plan_path);
  run.observer.trace(
      fmt::format("starting {} to {} the rows", counted(workers_, "worker"), plan_.wholes.empty() ? "count" : "write"));
  const ProcessEnding ending = run_launcher(command);
  if (stamps() != stamps_) {
    throw Error::failed("the job or its source changed while workers read it",
                        "run again once it has stopped changing");
  }

  std::vector<WorkerReport> reports;
  std::optional<uint64_t> first_lost;
  for (uint64_t number = 0; number < workers_; ++number) {
    std::optional<WorkerReport> report = load_report(plan_path, number);
    if (!report) {
      // The scheduler may have ended it because a later one failed.
      first_lost = first_lost.value_or(number);
      continue;
    }
    if (report->code != ExitCode::done) throw worker_failure(*report, number);
    reports.push_back(std::move(*report));
  }
  if (first_lost) {
    throw Error::failed(fmt::format("worker {} did not finish ({} of {} did), and the launcher {}", *first_lost,
                                    reports.size(), workers_, ending.text()),
                        fmt::format("it must start {} and wait for them, and they must all see the output folder",
                                    counted(workers_, "worker")));
  }
  if (!ending.is_success()) throw Error::failed("the launcher " + ending.text(), "see what it printed above");
  return reports;
}

// A share's count is true if the share before it ended between records. One that is not sound is counted again here,
// where its start is proved and its lines have their numbers, and takes in the next for as long as it ends in a record.
void Coordinator::take_counts(std::vector<WorkerReport> reports) {
  std::vector<ShareCount> counts;
  for (WorkerReport& report : reports) std::ranges::move(report.counts, std::back_inserter(counts));
  const std::vector<Share> guessed = std::exchange(plan_.shares, {});
  Worker here(export_);
  std::vector<OutputCount> outputs(export_.sieve_->outputs().begin(), export_.sieve_->outputs().end());
  uint64_t lines = 0;
  for (size_t index = 0; index < guessed.size(); ++index) {
    Share share = {guessed[index].begin, guessed[index].end, lines};
    ShareCount count = std::move(counts.at(index));
    if (!count.is_sound) count = here.count(share);
    while (!count.is_sound) {
      if (++index == guessed.size()) throw Error::failed("the source grew while it was read");
      share.end = guessed[index].end;
      count = here.count(share);
    }
    account_for(count, lines);
    lines += count.lines;
    for (size_t output = 0; output < outputs.size(); ++output) {
      outputs[output].add(count.outputs.at(output));
      export_.lanes_[output].offered += share.rows.emplace_back(count.outputs[output].rows);
    }
    plan_.shares.push_back(std::move(share));
  }
  for (const OutputCount& output : outputs) plan_.wholes.push_back(output.whole());
}

void Coordinator::account_for(const ShareCount& count, uint64_t lines_before) {
  for (const ShareFault& fault : count.faults) {
    BadValue bad(fault.has_value ? std::optional<std::string_view>(fault.value) : std::nullopt, fault.problem,
                 fault.fix);
    bad.column = fault.column;
    export_.report_faults({.source = fault.source, .unit = fault.unit, .first_line = lines_before},
                          {.faults = {{fault.line, bad, fault.raw, std::nullopt, fault.is_warning}}});
  }
  export_.warnings_ += count.unlisted_warnings;
  export_.counts_.read += count.read;
  export_.counts_.filtered += count.filtered;
}

void Coordinator::adopt_files(const std::vector<WorkerReport>& reports) {
  int64_t part = 0;
  for (const WorkerReport& report : reports) {
    ++part;
    export_.counts_.truncated += report.truncated;
    for (const PartFile& file : report.files) {
      check_interrupt();
      export_.lanes_.at(file.output).files->adopt(file.key, part, file.rows, file.staged);
    }
  }
}

}  // namespace outfeed
