#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/common.h"
#include "cli/console.h"
#include "cli/json_output.h"
#include "engine/state_report.h"
#include "job/scalars.h"

namespace outfeed {
namespace {

constexpr int64_t kRunsShown = 20;
constexpr size_t kFilesShown = 10;

std::string run_as_text(const RunRecord& run, bool lists_all_files) {
  const RunResult& result = run.result;
  std::string text = fmt::format("{:<8} {}  {}", run.run_number ? fmt::format("run {}", *run.run_number) : "-",
                                 run.started, run.status);
  if (run.run_number || run.status == "done") text += fmt::format(", {} written", counted(result.rows_written, "row"));
  if (result.rows_rejected > 0) text += fmt::format(", {} rejected", counted(result.rows_rejected, "row"));
  text += '\n';
  const size_t shown = lists_all_files ? result.files.size() : std::min(result.files.size(), kFilesShown);
  for (size_t index = 0; index < shown; ++index) {
    text += fmt::format("    {}: {}\n", result.files[index].path, counted(result.files[index].rows, "row"));
  }
  if (shown < result.files.size())
    text += fmt::format("    ... and {}\n", counted(result.files.size() - shown, "more file"));
  const std::string log = run.log + (run.error.empty() ? "" : "error: " + run.error + '\n');
  for (const std::string_view line : split_at(log, '\n')) {
    if (!line.empty()) text += fmt::format("    {}\n", line);
  }
  return text;
}

// Past runs are most wanted when a job is broken, and by people who do not have its passwords.
Job load_job_for_its_name(const Arguments& arguments) {
  const LoadOptions options = load_options(arguments);
  BoundJob bound = bind_job(read_job(arguments.operands.front(), options), options);
  if (!bound.is_named) throw std::move(bound.problems);
  return std::move(bound.job);
}

ExitCode show_history(const Arguments& arguments) {
  const Job job = load_job_for_its_name(arguments);
  const std::optional<int64_t> only = count_flag(arguments, "run", INT32_MAX);
  const int64_t most = only ? INT32_MAX : count_flag(arguments, "last", INT32_MAX).value_or(kRunsShown);
  std::vector<RunRecord> runs = job_history(job, run_options(arguments), most);
  std::erase_if(runs, [&](const RunRecord& run) { return only && run.run_number != static_cast<uint64_t>(*only); });
  if (only && runs.empty()) throw Error::bad_job({"--run"}, fmt::format("the history has no run {}", *only));
  std::reverse(runs.begin(), runs.end());
  if (arguments.has("json")) {
    print_history_json(runs);
    return ExitCode::done;
  }
  if (runs.empty() && !arguments.has("quiet")) print_message(job.name + " has not run");
  for (const RunRecord& run : runs) print_output(run_as_text(run, only.has_value()));
  return ExitCode::done;
}

std::string state_as_text(const StateReport& report) {
  std::string text = fmt::format("{}: {}\n", report.path, counted(report.published_runs, "published run"));
  for (const ExportState& exported : report.exports) {
    const char* none = exported.has_run ? "no watermark yet" : "the next run exports every row";
    text +=
        fmt::format("export {}: {}{}\n", exported.name, exported.watermark ? "watermark " + *exported.watermark : none,
                    exported.is_changed ? "; the export has changed, and needs --reset or --keep" : "");
  }
  return text;
}

ExitCode show_state(const Arguments& arguments) {
  if (arguments.has("reset") && arguments.has("keep")) throw Error::bad_job({"--keep"}, "it cannot go with --reset");
  const Job job = load_job(arguments);
  const RunOptions options = run_options(arguments);
  if (arguments.has("reset") || arguments.has("keep")) {
    Console console(true, job.spelling);
    change_job_state(job, options, arguments.has("reset") ? StateChange::reset : StateChange::keep, console);
  }
  const StateReport report = job_state_report(job, options);
  if (arguments.has("json")) {
    print_state_json(report);
  } else if (!arguments.has("quiet")) {
    print_output(state_as_text(report));
  }
  return ExitCode::done;
}

std::vector<CommandFlag> history_flags() {
  return with_job_file_flags({{"last", "N", "How many runs to show (default: 20)"},
                              {"run", "NUMBER", "Only the run with this number, with all its files"}});
}

std::vector<CommandFlag> state_flags() {
  return with_job_file_flags(
      {{"reset", "", "Forget what was sent, so that the next run exports every row"},
       {"keep", "", "Accept a changed source, filter, column or key, and go on from the watermark"},
       only_flag()});
}

}  // namespace

Command history_command() {
  return {.name = "history",
          .operands = {"JOB"},
          .summary = "Show a job's past runs and their logs",
          .example = "outfeed history nightly.toml --last 5",
          .flags = history_flags,
          .run = show_history};
}

Command state_command() {
  return {.name = "state",
          .operands = {"JOB"},
          .summary = "Show or reset the watermarks of a job's incremental exports",
          .example = "outfeed state nightly.toml --reset",
          .flags = state_flags,
          .run = show_state};
}

}  // namespace outfeed
