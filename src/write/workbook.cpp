#include "write/workbook.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include "base/byte_mask.h"
#include "base/deflate.h"
#include "base/error.h"
#include "base/ordered_map.h"
#include "base/pieces.h"
#include "base/text.h"
#include "value/decimal.h"
#include "value/spreadsheet.h"
#include "write/zip_writer.h"

namespace outfeed {
namespace {

// A rendered row is one line of XML with this byte wherever its number belongs.
constexpr char kRowNumberMark = '\1';
constexpr size_t kMaxCellUnits = 32767;
constexpr size_t kWorkbookPieceBytes = size_t{512} << 10;

// Indexes of cell styles. `number` is followed by one style for each scale.
enum class SheetStyle : uint8_t { general, date, time, fine_time, timestamp, fine_timestamp, number };
constexpr std::array kTemporalFormatCodes = {"yyyy\\-mm\\-dd", "hh:mm:ss", "hh:mm:ss.000", "yyyy\\-mm\\-dd\\ hh:mm:ss",
                                             "yyyy\\-mm\\-dd\\ hh:mm:ss.000"};
// The most decimal places that Excel's number formats show.
constexpr size_t kMaxSheetScale = 30;

// Each of the cell writers continues from `<c r="A1"`, and those that may decline return null.

char* write_value_cell(size_t style, std::string_view number, char* to) {
  to = write_unsigned(style, copy_text(" s=\"", to));
  return copy_text("</v></c>", copy_text(number, copy_text("\"><v>", to)));
}

bool fits_sheet_digits(std::string_view number) {
  if (number.size() <= kSheetDigits) return true;
  const size_t first = number.find_first_of("123456789");
  if (first == std::string_view::npos) return true;
  const std::string_view digits = number.substr(first, number.find_last_of("123456789") + 1 - first);
  return std::count_if(digits.begin(), digits.end(), is_digit) <= kSheetDigits;
}

char* write_decimal_cell(std::string_view number, char* to) {
  if (number.size() > kMaxNumberSize || !fits_sheet_digits(number)) return nullptr;
  const size_t point = number.find('.');
  const size_t scale = point == std::string_view::npos ? 0 : number.size() - point - 1;
  return write_value_cell(scale > kMaxSheetScale ? 0 : static_cast<size_t>(SheetStyle::number) + scale, number, to);
}

// A spreadsheet holds doubles, so the shortest text of one loses nothing however many digits it has.
char* write_float_cell(std::string_view text, char* to) {
  double number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc{}) return nullptr;
  if (number != 0 && !std::isnormal(number)) return nullptr;
  char shortest[kMaxNumberSize];
  const bool exact = fits_sheet_digits(text.substr(0, text.find_first_of("eE"))) ||
                     text == std::string_view(shortest, write_float(number, shortest));
  return exact ? write_value_cell(0, text, to) : nullptr;
}

char* write_temporal_cell(const Cell& cell, char* to) {
  std::string_view text = cell.text();
  int64_t micros = 0;
  int64_t days = kSheetEpoch;
  if (cell.type == Type::time) {
    if (!parse_plain_time(text, micros) || micros >= kMicrosPerDay) return nullptr;
  } else if (cell.type == Type::date) {
    if (!parse_plain_date(text, days)) return nullptr;
  } else {
    // A sheet has no time zones, so an instant shows the job's wall clock.
    if (cell.type == Type::timestamptz) text = text.substr(0, text.find_last_of("+-"));
    if (!parse_plain_timestamp(text, micros)) return nullptr;
    days = date_of(micros);
    micros = time_of(micros);
  }
  if ((cell.type != Type::time && days < kFirstSureSheetDate) || micros % 1000 != 0) return nullptr;

  const SheetStyle style = cell.type == Type::date   ? SheetStyle::date
                           : cell.type == Type::time ? SheetStyle::time
                                                     : SheetStyle::timestamp;
  char serial[kMaxNumberSize];
  char* const end = micros == 0 ? write_integer(days - kSheetEpoch, serial)
                                : write_float(days - kSheetEpoch + static_cast<double>(micros) / kMicrosPerDay, serial);
  return write_value_cell(static_cast<size_t>(style) + (micros % kMicrosPerSecond != 0), {serial, end}, to);
}

char* write_typed_cell(const Cell& cell, char* to) {
  if (cell.type == Type::floating) return write_float_cell(cell.text(), to);
  if (is_number(cell.type)) return write_decimal_cell(cell.text(), to);
  if (is_temporal(cell.type)) return write_temporal_cell(cell, to);
  if (cell.type != Type::boolean) return nullptr;
  return copy_text(cell.text() == "true" ? R"( t="b"><v>1</v></c>)" : R"( t="b"><v>0</v></c>)", to);
}

char* write_sheet_escape(unsigned unit, char* to) { return fmt::format_to(to, "_x{:04X}_", unit); }

char* write_text_cell(std::string_view text, char* to) {
  static constexpr auto kNeedsALook = [] {
    std::array<bool, 256> bytes{};
    std::fill_n(bytes.begin(), ' ', true);
    for (const unsigned char byte : std::string_view("&<>_\xEF")) bytes[byte] = true;
    return bytes;
  }();
  const auto is_blank = [](unsigned char byte) { return byte <= ' '; };
  to = copy_text(R"( t="inlineStr"><is><t)", to);
  if (!text.empty() && (is_blank(text.front()) || is_blank(text.back())))
    to = copy_text(R"( xml:space="preserve")", to);
  *to++ = '>';
  for (size_t index = 0; index < text.size(); ++index) {
    const char byte = text[index];
    if (!kNeedsALook[static_cast<unsigned char>(byte)]) [[likely]] {
      *to++ = byte;
      continue;
    }
    const std::string_view rest = text.substr(index);
    if (std::string_view("&<>\t\n\r").find(byte) != std::string_view::npos) {
      to = copy_text(";", write_unsigned(byte, copy_text("&#", to)));
    } else if (is_blank(byte) || starts_like_sheet_escape(rest)) {
      to = write_sheet_escape(byte, to);
    } else if (rest.starts_with("\uFFFE") || rest.starts_with("\uFFFF")) {
      to = write_sheet_escape(rest.starts_with("\uFFFE") ? 0xFFFE : 0xFFFF, to);
      index += 2;
    } else {
      *to++ = byte;
    }
  }
  return copy_text("</t></is></c>", to);
}

// Excel counts UTF-16 code units.
void check_cell_length(std::string_view text) {
  if (text.size() <= kMaxCellUnits) return;
  const auto is_astral = [](unsigned char byte) { return byte >= 0xF0; };
  const size_t units = count_characters(text) + std::count_if(text.begin(), text.end(), is_astral);
  if (units <= kMaxCellUnits) return;
  throw BadValue(text, fmt::format("has {}, and a sheet's cell holds at most 32,767", counted(units, "character")),
                 "cut it with left(), or write another `format`");
}

std::string xml_part(std::string_view body) {
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n{}", body);
}

constexpr std::string_view kSheetNamespace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
constexpr std::string_view kRelationshipKinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

std::string relationships_part(std::initializer_list<std::pair<std::string_view, std::string_view>> targets) {
  std::string items;
  for (const auto& [kind, target] : targets) {
    items += fmt::format(R"(<Relationship Id="{0}" Type="{1}/{0}" Target="{2}"/>)", kind, kRelationshipKinds, target);
  }
  return xml_part(fmt::format(
      R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>)",
      items));
}

std::string styles_part() {
  constexpr size_t kFirstCustomFormat = 164;
  std::vector<std::string> codes(kTemporalFormatCodes.begin(), kTemporalFormatCodes.end());
  codes.emplace_back("0");
  for (size_t scale = 1; scale <= kMaxSheetScale; ++scale) codes.push_back("0." + std::string(scale, '0'));
  std::string formats;
  std::string styles;
  for (size_t index = 0; index < codes.size(); ++index) {
    formats += fmt::format(R"(<numFmt numFmtId="{}" formatCode="{}"/>)", kFirstCustomFormat + index, codes[index]);
    styles += fmt::format(R"(<xf numFmtId="{}" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>)",
                          kFirstCustomFormat + index);
  }
  return xml_part(fmt::format(
      R"(<styleSheet xmlns="{}"><numFmts count="{}">{}</numFmts>)"
      R"(<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">)"
      R"(<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>)"
      R"(<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>)"
      R"(<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>)"
      R"(<cellXfs count="{}"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>{}</cellXfs>)"
      R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>)",
      kSheetNamespace, codes.size(), formats, codes.size() + 1, styles));
}

void add_fixed_parts(ZipWriter& zip) {
  zip.add("[Content_Types].xml",
          xml_part(fmt::format(
              R"(<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">)"
              R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
              R"(<Default Extension="xml" ContentType="application/xml"/>)"
              R"(<Override PartName="/xl/workbook.xml" ContentType="{0}.sheet.main+xml"/>)"
              R"(<Override PartName="/xl/styles.xml" ContentType="{0}.styles+xml"/>)"
              R"(<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{0}.worksheet+xml"/></Types>)",
              "application/vnd.openxmlformats-officedocument.spreadsheetml")));
  zip.add("_rels/.rels", relationships_part({{"officeDocument", "xl/workbook.xml"}}));
  zip.add("xl/workbook.xml",
          xml_part(fmt::format(R"(<workbook xmlns="{}" xmlns:r="{}"><sheets>)"
                               R"(<sheet name="Sheet1" sheetId="1" r:id="worksheet"/></sheets></workbook>)",
                               kSheetNamespace, kRelationshipKinds)));
  zip.add("xl/_rels/workbook.xml.rels",
          relationships_part({{"worksheet", "worksheets/sheet1.xml"}, {"styles", "styles.xml"}}));
  zip.add("xl/styles.xml", styles_part());
}

// A stretch of the rendered rows, cut anywhere.
struct SheetPiece {
  Buffer rendered;
  uint64_t first_row = 0;
  Buffer xml;
  Buffer packed;
};

void number_rows(SheetPiece& piece) {
  piece.xml.clear();
  std::string_view rest = piece.rendered.view();
  for (uint64_t row = piece.first_row; !rest.empty(); ++row) {
    std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(line.size());
    char digits[kMaxNumberSize + kPadding];
    const std::string_view number(digits, write_unsigned(row, digits));
    char* to = piece.xml.room(line.size() * number.size());
    for (size_t mark; (mark = line.find(kRowNumberMark)) != std::string_view::npos; line.remove_prefix(mark + 1)) {
      to = copy_padded(number, copy_padded(line.substr(0, mark), to));
    }
    piece.xml.set_end(copy_padded(line, to));
  }
}

// Deflates the sheet into `packed`, since its size and checksum go ahead of it in the archive.
ZipEntry pack_sheet(const File& rows, File& packed, int threads) {
  ZipEntry entry{"xl/worksheets/sheet1.xml"};
  const auto pack_markup = [&](std::string_view text, bool last) {
    Buffer piece;
    deflate_piece(text, last, piece);
    entry.add(text, piece.view());
    packed.write(piece.view());
  };
  // Columns of the usual width would show a timestamp as ####.
  pack_markup(xml_part(fmt::format(R"(<worksheet xmlns="{}">)"
                                   R"(<sheetFormatPr defaultColWidth="22" defaultRowHeight="15"/><sheetData>)",
                                   kSheetNamespace)),
              false);

  std::vector<SheetPiece> pieces(slots_for(threads));
  uint64_t offset = 0;
  uint64_t rows_ended = 0;
  const auto read = [&](size_t slot) {
    Buffer& rendered = pieces[slot].rendered;
    rendered.resize(kWorkbookPieceBytes);
    rendered.resize(rows.read_at(offset, rendered.data(), rendered.size()));
    offset += rendered.size();
    pieces[slot].first_row = rows_ended + 1;
    rows_ended += count_line_feeds(rendered.view());
    if (rows_ended > kMaxSheetRows) {
      throw Error::bad_data({}, fmt::format("a sheet holds at most {}", counted(kMaxSheetRows, "row")),
                            "set `max_rows` to start another file");
    }
    return !rendered.empty();
  };
  const auto pack = [&](size_t slot) {
    number_rows(pieces[slot]);
    pieces[slot].packed.clear();
    deflate_piece(pieces[slot].xml.view(), false, pieces[slot].packed);
  };
  const auto store = [&](size_t slot) {
    entry.add(pieces[slot].xml.view(), pieces[slot].packed.view());
    packed.write(pieces[slot].packed.view());
    return true;
  };
  ordered_map(threads, {.produce = read, .transform = pack, .consume = store});
  pack_markup("</sheetData></worksheet>", true);
  return entry;
}

}  // namespace

void write_sheet_row(std::span<const Cell> cells, Buffer& out) {
  constexpr size_t kMaxMarkup = 96;
  size_t most = kMaxMarkup;
  for (const Cell& cell : cells) {
    check_cell_length(cell.text());
    most += kMaxMarkup + cell.size * kSheetEscapeSize;
  }
  const auto end_reference = [](char* to) {
    *to = kRowNumberMark;
    return copy_text("\"", to + 1);
  };
  char* to = copy_text(">", end_reference(copy_text("<row r=\"", out.room(most))));
  for (size_t column = 0; column < cells.size(); ++column) {
    if (cells[column].is_null()) continue;
    to = end_reference(write_column_letters(column, copy_text("<c r=\"", to)));
    char* const typed = write_typed_cell(cells[column], to);
    to = typed != nullptr ? typed : write_text_cell(cells[column].text(), to);
  }
  out.set_end(copy_text("</row>\n", to));
}

void write_workbook(File& rows, const std::function<void(std::string_view)>& out, int threads) {
  File packed = File::temporary();
  const ZipEntry sheet = pack_sheet(rows, packed, threads);
  ZipWriter zip(out);
  add_fixed_parts(zip);
  zip.begin(sheet);
  read_in_pieces(packed, [&](std::string_view piece) { zip.write(piece); });
  zip.finish();
}

}  // namespace outfeed
