#include <fmt/core.h>

#include "base/text.h"
#include "cli/help.h"
#include "job/scalars.h"

namespace outfeed {
namespace {

// The \& keeps a line that starts with a dot or an apostrophe from being a request.
std::string roff_line(std::string_view text) {
  return "\\&" + replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq") + "\n";
}

std::string roff_entry(std::string_view term, std::string_view description) {
  return ".TP\n.B\n" + roff_line(term) + roff_line(description);
}

std::string markdown_cell(std::string_view text) { return replaced(replaced(text, "|", "\\|"), "<", "\\<"); }

std::string places_of(const OptionGroup& group) {
  std::vector<std::string> places;
  places.reserve(group.sections.size());
  for (const Section section : group.sections) places.emplace_back(section_name(section));
  return "In " + joined(places, " or ") + ".";
}

std::string what_it_takes(const JobOption& option) {
  return option.kind == OptionKind::choice ? "`" + joined(option.choice_names(), "` `") + "`" : describe_value(option);
}

std::string default_of(const JobOption& option) {
  return option.required ? "required" : option.fallback.empty() ? "" : fmt::format("`{}`", option.fallback);
}

}  // namespace

std::string man_page() {
  std::string page = fmt::format(".TH OUTFEED 1 \"\" \"Outfeed {}\"\n.SH NAME\noutfeed \\- {}\n.SH SYNOPSIS\n.nf\n",
                                 OUTFEED_VERSION, kTagline);
  for (const Command& command : all_commands()) page += roff_line(usage_of(command));
  page += ".fi\n.SH COMMANDS\n";
  for (const Command& command : all_commands()) {
    page += fmt::format(".SS {}\n{}.PP\n.EX\n{}.EE\n", command.name, roff_line(std::string(command.summary) + "."),
                        roff_line(command.example));
    for (const CommandFlag& flag : command.flags()) {
      // The flags that stand for job keys are listed once.
      if (flag.heading != CommandFlag().heading && command.name != "export") {
        page += ".PP\nIt also takes the flags of export that stand for job keys.\n";
        break;
      }
      page += roff_entry(flag_synopsis(flag), flag_description(flag));
    }
  }
  page += ".SH JOB KEYS\n";
  for (const OptionGroup& group : option_groups()) {
    page += fmt::format(".SS {}\n{}", group.title, roff_line(replaced(places_of(group), "`", "")));
    for (const JobOption& option : group.options) {
      const std::string fallback = default_of(option);
      const std::string takes = what_it_takes(option) +
                                (fallback.empty()  ? ""
                                 : option.required ? "; "
                                                   : "; default ") +
                                fallback;
      page += roff_entry(option.key, fmt::format("{} ({}).", option.help, replaced(takes, "`", "")));
    }
  }
  page += ".SH EXIT STATUS\n";
  for (const auto& [code, meaning] : exit_meanings())
    page += roff_entry(std::to_string(static_cast<int>(code)), meaning);
  return page;
}

std::string reference_page() {
  std::string page =
      "# Reference\n\n"
      "Every key of a job, with its flag where it has one. [Jobs and commands](jobs.md) explains how they fit "
      "together.\n"
      "`outfeed generate reference` prints this page.\n";
  const std::vector<JobFlag> flags = job_flags(true);
  for (const OptionGroup& group : option_groups()) {
    page += fmt::format("\n## {}\n\n{}\n\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n", group.title,
                        places_of(group));
    for (const JobOption& option : group.options) {
      std::string names = fmt::format("`{}`", option.key);
      for (const JobFlag& flag : flags) {
        if (flag.option == &option) names += fmt::format(", `--{}`", flag.name);
      }
      page += fmt::format("| {} | {} | {} | {} |\n", names, what_it_takes(option), default_of(option),
                          markdown_cell(option.help));
    }
  }
  return page;
}

}  // namespace outfeed
