#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <new>

#include "base/interrupt.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/json_output.h"
#include "cli/summary.h"
#include "job/urls.h"

namespace outfeed {
namespace {

// Otherwise each packet that arrives takes a core from a database on the same machine. A policy that the user chose
// stays.
void schedule_as_batch() {
  const sched_param no_priority = {};
  if (sched_getscheduler(0) == SCHED_OTHER) sched_setscheduler(0, SCHED_BATCH, &no_priority);
}

Command command_named(std::string_view name) {
  std::vector<std::string> names;
  for (Command& command : all_commands()) {
    if (command.name == name) return std::move(command);
    names.emplace_back(command.name);
  }
  if (name.starts_with('-') || looks_like_url(name)) {
    throw Error::bad_job({}, "a command is missing", "see outfeed --help");
  }
  throw Error::bad_job({}, "there is no command " + shown(name), suggestion(name, names));
}

// Flags may also stand in front of the command.
void bring_command_first(std::vector<char*>& words) {
  if (!std::string_view(words.front()).starts_with('-')) return;
  const std::vector<Command> commands = all_commands();
  const auto names_command = [&](std::string_view word) {
    return std::ranges::count(commands, word, &Command::name) > 0;
  };
  if (std::ranges::count_if(words, names_command) > 1) {
    throw Error::bad_job({}, "more than one word could be the command", "put the command before the flags");
  }
  const auto name = std::ranges::find_if(words, names_command);
  if (name != words.end()) std::rotate(words.begin(), name, name + 1);
}

ExitCode dispatch(std::vector<char*> words) {
  if (words.empty()) {
    print_message(trimmed(program_help()));
    return ExitCode::bad_job;
  }
  bring_command_first(words);
  const std::string_view first = words.front();
  if (first == "--version") {
    print_output(fmt::format("outfeed {}\n", OUTFEED_VERSION));
  } else if (first == "--help" || first == "-h" || first == "help") {
    print_output(words.size() > 1 ? command_help(command_named(words[1])) : program_help());
  } else {
    const Command command = command_named(first);
    const Arguments arguments = parse_arguments(command, words);
    if (!arguments.has("help")) return command.run(arguments);
    print_output(command_help(command));
  }
  return ExitCode::done;
}

std::vector<Error> errors_in_flight() {
  try {
    throw;
  } catch (const Problems& problems) {
    return problems.errors();
  } catch (const Error& error) {
    return {error};
  } catch (const BadValue& bad) {
    return {Error::bad_data({}, bad)};
  } catch (const std::bad_alloc&) {
    return {Error::failed("out of memory", "lower --memory or --threads")};
  } catch (const std::exception& other) {
    return {Error::failed(other.what())};
  }
}

ExitCode run_program(const std::vector<char*>& words) {
  try {
    return dispatch(words);
  } catch (const std::exception&) {
    const std::vector<Error> errors = errors_in_flight();
    std::ranges::for_each(errors, print_error);
    if (std::ranges::count(words, std::string_view("--json")) != 0) {
      // The exit status is that of the first failure, even if this cannot be written.
      Problems().guard([&] { print_errors_json(errors); });
    }
    return exit_code_of(errors);
  }
}

}  // namespace
}  // namespace outfeed

int main(int argc, char** argv) {
  outfeed::catch_interrupts();
  outfeed::schedule_as_batch();
  return static_cast<int>(outfeed::run_program({argv + std::min(argc, 1), argv + argc}));
}
