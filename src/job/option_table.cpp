#include "job/option_table.h"

#include <algorithm>
#include <array>

#include "base/limits.h"
#include "base/text.h"
#include "job/scalars.h"
#include "value/dialect.h"

namespace outfeed {
namespace {

using Takes = OptionKind;

// Lets each option be written on one line.
struct Key : JobOption {
  Key(std::string_view key, OptionKind kind, std::string_view help, std::string_view fallback = {})
      : JobOption{.key = key, .kind = kind, .help = help, .fallback = fallback} {}
  Key(std::string_view key, std::string_view choices, std::string_view help, std::string_view fallback = {})
      : JobOption{.key = key, .kind = Takes::choice, .help = help, .fallback = fallback, .choices = choices} {}
  Key(std::string_view key, Section holds, std::string_view help)
      : JobOption{.key = key, .kind = Takes::table, .help = help, .holds = holds} {}

  Key& list() { return shape = OptionShape::list, *this; }
  Key& map() { return shape = OptionShape::map, *this; }
  Key& map_of_lists() { return shape = OptionShape::map_of_lists, *this; }
  Key& or_table(Section section) { return holds = section, *this; }
  Key& range(int64_t from, int64_t to = INT64_MAX) { return least = from, most = to, *this; }
  Key& needed() { return required = true, *this; }
  Key& no_flag() { return job_file_only = true, *this; }
};

constexpr std::array<std::array<std::string_view, 2>, static_cast<size_t>(Section::notify) + 1> kSectionNames = {{
    {"job", "the top level"},
    {"source", "a source"},
    {"input_field", "a source's field"},
    {"rdw", "`rdw`"},
    {"control", "`control`"},
    {"check", "`check`"},
    {"export", "an export"},
    {"rule", "a rule"},
    {"field", "a field"},
    {"formats", "`formats`"},
    {"record", "a record"},
    {"group", "a group"},
    {"child", "a child"},
    {"block", "`block`"},
    {"sequence", "`sequence`"},
    {"incremental", "`incremental`"},
    {"delivery", "a destination"},
    {"smtp", "[smtp]"},
    {"notify", "[notify]"},
}};

constexpr int64_t kWidestRecord = kMaxRecordBytes;

std::string_view dialect_choices() {
  static const std::string names = joined(dialect_names(), " ");
  return names;
}

Key record_list(std::string_view key, std::string_view help) {
  return Key(key, Takes::templated, help).or_table(Section::record).list();
}

Key field_list(std::string_view key, std::string_view help) {
  return Key(key, Takes::expression, help).or_table(Section::field).list();
}

Key record_length_key() {
  return Key("record_length", Takes::integer, "The length that the fields must add up to").range(1, kWidestRecord);
}

Key xml_record_key() { return {"xml_record", Takes::templated, "The XML around {record}, which may hold {COLUMN}"}; }

// clang-format off
std::vector<OptionGroup> job_groups() {
  return {
    {"Job", {Section::job}, {
      Key("name", Takes::text, "Names the job's state and {job}; by default, the file's stem"),
      Key("description", Takes::text, "What the job is for"),
      Key("timezone", Takes::text, "The zone of the clock and of instants, such as Europe/London"),
      Key("include", Takes::path, "TOML files that supply what this one leaves out").list(),
      Key("vars", Takes::value, "Variables, which --var overrides").map(),
      Key("source", Section::source, "Where rows come from, by name").map(),
      Key("defaults", Section::exports, "Keys for every export"),
      Key("export", Section::exports, "The exports, run in order").list(),
      Key("from", Takes::moment, "The earliest stamp that an incremental export takes"),
      Key("to", Takes::moment, "The latest stamp; a bare date is the whole day"),
      Key("rollback", Takes::boolean, "Publish nothing if any export fails", "true"),
      Key("log", "none errors all", "What the job's history keeps", "errors"),
      Key("destination", Section::delivery, "Places to deliver to, by name").map(),
      Key("notify", Section::notify, "Who is told about a run"),
      Key("smtp", Section::smtp, "The server that sends notifications and mailed files"),
    }},
  };
}

std::vector<OptionGroup> source_groups() {
  return {
    {"Database source", {Section::source}, {
      Key("url", Takes::templated, "postgresql://, mysql://, sqlite:FILE or odbc:CONNECTION-STRING").no_flag(),
      Key("password", Takes::secret, "The password, best given as {env.NAME}"),
      Key("password_file", Takes::path, "A file that holds the password"),
      Key("table", Takes::text, "The table or view to read"),
      Key("query", Takes::expression, "The query to read, in which a variable is :NAME"),
      Key("flatten", Takes::boolean, "Turn JSON columns into parent_child columns", "false"),
    }},
    {"File source", {Section::source}, {
      Key("path", Takes::templated, "A file or a glob; .gz and .zst are unpacked").no_flag(),
      Key("format", "csv fixed ebcdic xlsx json", "By extension, else csv"),
      Key("encoding", Takes::text, "Any ICU name; by default, UTF-8"),
      Key("header", Takes::boolean, "The first row holds the column names", "true"),
      Key("columns", Takes::text, "The names of the columns, or the fields of a record")
          .or_table(Section::input_field).list(),
      Key("skip_rows", Takes::integer, "Rows to pass over at the top"),
      Key("skip_last", Takes::integer, "Rows to pass over at the end", "0"),
      Key("keep_empty_rows", Takes::boolean, "Read blank rows as rows of NULL", "false"),
      Key("decimal_mark", ". ,", "The decimal mark of the file's numbers"),
      Key("dialect", dialect_choices(), "CSV: a preset for the next three keys, and for NULL"),
      Key("delimiter", Takes::separator, "CSV: by default, comma, semicolon, tab and pipe are told apart"),
      Key("quote_char", Takes::character, "CSV: the quote, or none"),
      Key("escape", Takes::character, "CSV: the escape character"),
      Key("comment", Takes::text, "CSV: lines that start with this are passed over"),
      Key("sheet", Takes::text, "XLSX: a sheet's name or number; by default, the first"),
      Key("record_length", Takes::integer, "Fixed, EBCDIC: a record's length, if more than its fields take")
          .range(1, kWidestRecord),
      Key("trim", Takes::boolean, "Fixed, EBCDIC: take the padding off text", "true"),
      Key("width_unit", "bytes chars", "Fixed: what widths count", "bytes"),
      Key("copybook", Takes::path, "EBCDIC: the COBOL description of a record"),
      Key("layouts", Takes::expression, "EBCDIC: when each REDEFINES or level 01 applies").map(),
      Key("framing", "fixed rdw bdw", "EBCDIC: how records are told apart", "fixed"),
      Key("rdw", Section::rdw, "EBCDIC: how descriptor words are written"),
      Key("skip_bytes", Takes::size, "EBCDIC: bytes to pass over at the start", "0"),
      Key("skip_last_bytes", Takes::size, "EBCDIC: bytes to pass over at the end", "0"),
      Key("blank_numbers", "fail null", "EBCDIC: a number of spaces, low or high values", "fail"),
      Key("floats", "ibm ieee", "EBCDIC: the form of COMP-1 and COMP-2", "ibm"),
      Key("occurs", "full actual", "EBCDIC: the room that DEPENDING ON takes; by default, full in fixed framing"),
    }},
    {"Any source", {Section::source}, {
      Key("types", Takes::text, "Each column's type, with an optional pattern: date dd/MM/yyyy").map(),
      Key("null_if", Takes::value, "Values to read as NULL").list(),
      Key("control", Section::control, "The file's own header and trailer records"),
      Key("check", Section::check, "Conditions that each row must meet").list(),
    }},
    {"Descriptor words", {Section::rdw}, {
      Key("little_endian", Takes::boolean, "The low byte of the length comes first", "false"),
      Key("counts_itself", Takes::boolean, "The length includes the word's own four bytes", "true"),
    }},
    {"Control records", {Section::control}, {
      Key("when", Takes::expression, "True for a record that is not a row").needed(),
      Key("assert", Takes::expression, "Conditions on totals, in which control.COLUMN is of those records").list(),
    }},
    {"Check", {Section::check}, {
      Key("that", Takes::expression, "The condition").needed(),
      Key("message", Takes::text, "What to say of a row that fails"),
      Key("level", "error warning", "A warning is only logged", "error"),
    }},
  };
}

std::vector<OptionGroup> export_groups() {
  const std::vector<Section> outputs = {Section::exports, Section::rule};
  return {
    {"Export", {Section::exports}, {
      Key("name", Takes::text, "For --only, {export} and the job's state; by default, its number"),
      Key("source", Takes::text, "The source's name, when there are several").no_flag(),
      Key("select", Takes::expression, "SQL to run instead, in which {source} is the source's table or query")
          .no_flag(),
      Key("rule", Section::rule, "Rules that share out the rows").list().no_flag(),
      Key("match", "first all", "Which of the rules that are true take a row", "first"),
      Key("unmatched", "fail drop", "A row that no rule takes", "fail"),
      Key("on_error", "fail reject write", "A bad row; write also lets through one that only failed a check", "fail"),
      Key("rejects", Takes::templated, "The CSV file that takes rejected rows"),
      Key("max_rejects", Takes::integer, "One more rejected row is bad data", "1000"),
      Key("clear_messages", Takes::boolean, "Ignore the source's checks", "false"),
      Key("incremental", Section::incremental, "Export only what has changed").no_flag(),
    }},
    {"Rule", {Section::rule}, {
      Key("when", Takes::expression, "The rows that it takes; by default, all that are left"),
      Key("else_path", Takes::templated, "Takes the remaining rows for which the condition is not true"),
    }},
    {"Rows and columns", outputs, {
      field_list("columns", "Columns or expressions to write; by default, all"),
      Key("exclude", Takes::text, "Columns to leave out").list(),
      Key("filter", Takes::expression, "The condition that rows must meet"),
      Key("order", Takes::expression, "Sort keys, each with an optional desc"),
      Key("limit", Takes::integer, "The most rows to write"),
      Key("rename_columns", Takes::boolean, "Write names in lower_snake_case", "false"),
      Key("drop_empty_columns", Takes::boolean, "Leave out columns that hold no value", "false"),
    }},
    {"Files", outputs, {
      Key("path", Takes::templated, "Where to write; {COLUMN} makes a file for each value, .gz or .zst compresses")
          .no_flag(),
      Key("format", "csv fixed xml jsonl xlsx source", "By extension, else csv; source copies each record's bytes"),
      Key("if_exists", "fail replace append", "When the file is already there", "fail"),
      Key("if_empty", "write skip fail", "When there are no rows", "write"),
      Key("max_files", Takes::integer, "The most files that a split by value may make", "1000").range(1),
      Key("case_sensitive_names", Takes::boolean, "Allow file names that differ only in letter case", "false"),
      Key("max_rows", Takes::integer, "Start a new {file_number} after this many rows").range(1),
      Key("max_bytes", Takes::size, "Start a new {file_number} before a file passes this size").range(1),
      Key("parts", Takes::integer, "Cut the rows into this many files, each a {part}", "1").range(1, 100'000),
      Key("header_in", "all first", "The parts that have the header", "all"),
      Key("trailer_in", "all last", "The parts that have the trailer", "all"),
      Key("xml_root_in", "all first", "The parts that open the XML root", "all"),
      Key("sequence", Section::sequence, "Numbers each published file as {sequence}").no_flag(),
      Key("manifest", Takes::templated, "A JSON file that lists each file's rows, bytes and SHA-256"),
      Key("script", Takes::expression, "Groovy whose chooseMultiFileId(row) fills {} in the path"),
      Key("script_file", Takes::path, "A file that holds the script"),
      Key("skip_compile", Takes::boolean, "Do not compile the script when checking or saving", "false").no_flag(),
      Key("deliver", Takes::templated, "Where the files are sent").or_table(Section::delivery).list().no_flag(),
    }},
    {"Text", outputs, {
      Key("encoding", Takes::text, "Any ICU name; by default, UTF-8"),
      Key("bom", Takes::boolean, "Start with a byte order mark"),
      Key("transliterate", Takes::boolean, "Spell in plain letters what the encoding lacks", "false"),
      Key("dialect", dialect_choices(), "A preset for delimiter, quote, escape, line end and NULL"),
      Key("delimiter", Takes::separator, "Between fields; by default a comma, a tab for .tsv, none for fixed"),
      Key("line_end", Takes::separator, "After each record: any text, lf (the default), crlf, cr or none"),
      Key("final_line_end", Takes::boolean, "End the last record too", "true"),
      Key("quote", "minimal text nonnumeric all never", "Which values are quoted", "minimal"),
      Key("quote_char", Takes::character, "The quote, or none"),
      Key("escape", Takes::character, "The escape character"),
      Key("double_quote", Takes::boolean, "Double a quote in a value; by default, only when there is no escape"),
      Key("quote_null", Takes::boolean, "Quote NULL too", "false"),
      Key("null", Takes::value, "What NULL is written as; by default, nothing"),
      Key("null_if", Takes::value, "Values to write as NULL").list(),
      Key("formats", Section::formats, "A format for every column of a type"),
      Key("decimal_mark", ". ,", "The decimal mark", "."),
      Key("zero_pad", Takes::boolean, "Fill decimals to their scale, and fixed-width numbers with zeros", "false"),
      Key("width_unit", "bytes chars", "What widths count", "bytes"),
      record_length_key(),
    }},
    {"XML", outputs, {
      Key("xml_root", Takes::templated, "The root's name, or its start tag; by default, root"),
      Key("xml_style", "elements attributes columns", "How a row's values are written", "elements"),
      xml_record_key(),
      Key("xml_names", "keep camel", "How column names become XML names", "keep"),
      Key("xml_empty", "distinct omit element null", "NULL and the empty string; distinct omits only NULL", "distinct"),
      Key("xslt", Takes::path, "A stylesheet that transforms the file"),
      Key("xsd", Takes::path, "A schema that the file must satisfy"),
    }},
    {"Headers and trailers", outputs, {
      record_list("header", "true for the row of names, false, or records, in which {header} is that row"),
      record_list("trailer", "Records at the end of each file, which may hold totals"),
      record_list("extra", "Records after each row"),
      Key("group", Section::group, "Groups of rows with their own headers and trailers, outermost first")
          .list().no_flag(),
      Key("child", Section::child, "Rows of another source, written after their parent").list().no_flag(),
      Key("block", Section::block, "Filler records, up to a multiple"),
      Key("assert", Takes::expression, "Conditions on each file's totals").list(),
    }},
    {"Incremental", {Section::incremental}, {
      Key("column", Takes::text, "The column that stamps each change; resync can go without"),
      Key("key", Takes::text, "The columns that identify a row; the default mode can go without").list(),
      Key("deleted", Takes::text, "The column that marks a row as deleted"),
      Key("mode", "default resync reinsert", "What is written for a change", "default"),
      Key("overlap", Takes::duration, "How far each run looks back for late commits", "2h"),
      Key("from", Takes::moment, "The earliest stamp to take; by default, the job's"),
      Key("to", Takes::moment, "The latest stamp to take; by default, the job's"),
    }},
    {"Sequence", {Section::sequence}, {
      Key("start", Takes::integer, "The first number", "1"),
      Key("per", Takes::text, "Columns, each value of which counts on its own").list(),
      Key("reset", "never day month year", "When counting starts again", "never"),
    }},
  };
}

std::vector<OptionGroup> layout_groups() {
  return {
    {"Field", {Section::field, Section::input_field}, {
      Key("name", Takes::text, "Its heading, and the source column when there is no value or text"),
      Key("format", Takes::text, "A mask such as #,##0.00, dd-MMM-yyyy, %Y%m%d or Y/N"),
      Key("width", Takes::integer, "Its length; in CSV, the most").range(1, kWidestRecord),
      Key("start", Takes::integer, "Its position, from 0; by default, after the last field").range(0, kWidestRecord),
      Key("align", "left right", "By default, left for text and right for numbers"),
      Key("pad", Takes::text, "The character that fills it; 0 also aligns right"),
      Key("scale", Takes::integer, "Implied decimals: 4.35 at scale 2 is 435").range(0, 38),
      Key("sign", "leading trailing overpunch none", "Where a number's sign goes"),
      Key("usage", "display packed binary", "How a number is stored", "display"),
    }},
    {"Field that is written", {Section::field}, {
      Key("value", Takes::expression, "An expression"),
      Key("text", Takes::templated, "A template"),
      Key("default", Takes::value, "Used in place of NULL"),
      Key("round", "exact half_up half_even down", "Digits past the scale; exact makes them bad data", "exact"),
      Key("overflow", "fail truncate", "Text that is too long", "fail"),
    }},
    {"Field that is read", {Section::input_field}, {
      Key("type", Takes::text, "Its type, with an optional pattern"),
    }},
    {"Formats", {Section::formats}, {
      Key("integer", Takes::text, "A number mask"),
      Key("decimal", Takes::text, "A number mask"),
      Key("float", Takes::text, "A number mask"),
      Key("boolean", Takes::text, "Two words, such as Y/N"),
      Key("date", Takes::text, "A date pattern, or strftime"),
      Key("time", Takes::text, "A date pattern, or strftime"),
      Key("timestamp", Takes::text, "A date pattern, or strftime"),
      Key("timestamptz", Takes::text, "A date pattern, or strftime"),
    }},
    {"Record", {Section::record}, {
      field_list("fields", "Its fields; with a query, one with no name takes the column in its position"),
      Key("query", Takes::expression, "A query whose first row is the record"),
      Key("when", Takes::expression, "It is written only when this is true"),
      Key("delimiter", Takes::separator, "Between its fields; by default, the export's"),
      record_length_key(),
      xml_record_key(),
    }},
    {"Group", {Section::group}, {
      Key("by", Takes::expression, "Columns or expressions, each with an optional desc").list().needed(),
      record_list("header", "Records before each group"),
      record_list("trailer", "Records after each group"),
      xml_record_key(),
    }},
    {"Child", {Section::child}, {
      Key("source", Takes::text, "The name of the children's source").needed(),
      Key("on", Takes::text, "Each column of the child, and the parent's that it must equal").map().needed(),
      field_list("columns", "Columns or expressions to write; by default, all"),
      Key("filter", Takes::expression, "The condition that children must meet"),
      Key("order", Takes::expression, "Sort keys among one parent's children"),
      Key("child", Section::child, "The children's own children").list(),
      record_length_key(),
      xml_record_key(),
    }},
    {"Block", {Section::block}, {
      Key("records", Takes::integer, "The file's records are made a multiple of this").range(1, 1'000'000).needed(),
      Key("fill", Takes::text, "The character of a filler record; by default, a space"),
    }},
  };
}

std::vector<OptionGroup> delivery_groups() {
  return {
    {"Destination", {Section::delivery}, {
      Key("to", Takes::templated, "A destination's name, a folder, or an ftp, ftps, sftp, s3, mailto or stomp URL"),
      Key("url", Takes::templated, "Another name for to"),
      Key("command", Takes::text, "A program and its arguments, in which {file} is the file").list(),
      Key("password", Takes::secret, "The password, best given as {env.NAME}"),
      Key("password_file", Takes::path, "A file that holds the password"),
      Key("key_file", Takes::path, "SFTP: the private key"),
      Key("host_key", Takes::text, "SFTP: the server's key or its fingerprint"),
      Key("ca_file", Takes::path, "The certificates to trust, in place of the system's"),
      Key("endpoint", Takes::text, "S3: the server's URL; by default AWS_ENDPOINT_URL, else Amazon's"),
      Key("region", Takes::text, "S3: the bucket's region; by default AWS_REGION"),
      Key("timeout", Takes::duration, "How long to wait for the other end", "60s"),
      Key("retries", Takes::integer, "Further tries within one run", "3").range(0, 1000),
      Key("marker", Takes::templated, "The name of an empty file that is sent last"),
      Key("if_exists", "fail replace", "When the file is already there; by default, as in the export"),
    }},
    {"Sending", {Section::delivery, Section::exports, Section::rule}, {
      Key("keep", Takes::boolean, "Keep the local file once it is delivered", "true").no_flag(),
      Key("encrypt_to", Takes::text, "The OpenPGP keys to encrypt to").list().no_flag(),
      Key("sign_with", Takes::text, "The OpenPGP key to sign with").no_flag(),
      Key("message", "file row", "JMS: what makes one message", "file").no_flag(),
      Key("run_info", "exclude body header", "JMS: where the job, run, time and row count go", "exclude").no_flag(),
    }},
    {"Mail server", {Section::smtp}, {
      Key("url", Takes::templated, "smtp://USER@HOST:PORT, or smtps://").needed(),
      Key("from", Takes::text, "The sender's address").needed(),
      Key("ca_file", Takes::path, "The certificates to trust, in place of the system's"),
      Key("password", Takes::secret, "The password, best given as {env.NAME}"),
      Key("password_file", Takes::path, "A file that holds the password"),
    }},
    {"Notification", {Section::notify}, {
      Key("to", Takes::text, "Addresses, or names of groups").list().needed(),
      Key("groups", Takes::text, "Lists of addresses, by name").map_of_lists(),
      Key("on", "failure always", "Which runs are reported", "failure"),
    }},
  };
}
// clang-format on

}  // namespace

std::vector<std::string> JobOption::choice_names() const {
  if (choices.empty()) return {};
  const std::vector<std::string_view> names = split_at(choices, ' ');
  return {names.begin(), names.end()};
}

bool OptionGroup::serves(Section section) const { return std::ranges::find(sections, section) != sections.end(); }

const std::vector<OptionGroup>& option_groups() {
  static const auto groups = [] {
    std::vector<OptionGroup> all;
    for (const auto make : {job_groups, source_groups, export_groups, layout_groups, delivery_groups}) {
      std::ranges::move(make(), std::back_inserter(all));
    }
    return all;
  }();
  return groups;
}

std::vector<const JobOption*> options_of(Section section) {
  std::vector<const JobOption*> options;
  for (const OptionGroup& group : option_groups()) {
    if (!group.serves(section)) continue;
    for (const JobOption& option : group.options) options.push_back(&option);
  }
  return options;
}

const JobOption* find_option(Section section, std::string_view key) {
  for (const OptionGroup& group : option_groups()) {
    if (!group.serves(section)) continue;
    const auto found = std::ranges::find(group.options, key, &JobOption::key);
    if (found != group.options.end()) return &*found;
  }
  return nullptr;
}

std::string_view section_id(Section section) { return kSectionNames[static_cast<size_t>(section)][0]; }

std::string_view section_name(Section section) { return kSectionNames[static_cast<size_t>(section)][1]; }

std::string describe_item(const JobOption& option) {
  static constexpr std::array kNames = {
      "text",        "a value",    "text",           "text",          "one character",
      "a file name", "a template", "an expression",  "true or false", "a whole number",
      "a size",      "a duration", "a date or time", "a choice",      "a table",
  };
  static_assert(kNames.size() == static_cast<size_t>(OptionKind::table) + 1);
  const std::string name = kNames[static_cast<size_t>(option.kind)];
  return option.holds && option.kind != OptionKind::table ? name + " or a table" : name;
}

std::string describe_value(const JobOption& option) {
  switch (option.shape) {
    case OptionShape::one: return describe_item(option);
    case OptionShape::list: return "a list, each item " + describe_item(option);
    case OptionShape::map: return describe_item(option) + " for each name";
    case OptionShape::map_of_lists: break;
  }
  return "a list for each name";
}

}  // namespace outfeed
