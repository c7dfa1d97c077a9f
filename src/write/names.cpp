#include "write/names.h"

#include <libxml/tree.h>
#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <vector>

#include "base/text.h"

namespace outfeed {
namespace {

std::string utf8_of(const icu::UnicodeString& text) {
  std::string utf8;
  return text.toUTF8String(utf8);
}

// In lower case. Words end at punctuation and at a change of case, so HTTPCode and httpCode both have two.
std::vector<icu::UnicodeString> words_of(std::string_view name) {
  const auto text = icu::UnicodeString::fromUTF8(name);
  std::vector<icu::UnicodeString> words;
  UChar32 previous = ' ';
  for (int32_t at = 0; at < text.length(); at = text.moveIndex32(at, 1)) {
    const UChar32 letter = text.char32At(at);
    const auto in_word = [](UChar32 code) { return u_isalnum(code) || (U_GET_GC_MASK(code) & U_GC_M_MASK) != 0; };
    const bool before_lower = u_islower(text.char32At(text.moveIndex32(at, 1))) != 0;
    if (in_word(letter)) {
      if (!in_word(previous) || (u_isupper(letter) && (u_islower(previous) || before_lower))) words.emplace_back();
      words.back().append(u_tolower(letter));
    }
    previous = letter;
  }
  return words;
}

bool is_xml_name(const std::string& name) {
  return name.find('\0') == std::string::npos &&
         xmlValidateNCName(reinterpret_cast<const xmlChar*>(name.c_str()), 0) == 0;
}

}  // namespace

std::string camel_case(std::string_view name) {
  icu::UnicodeString camel;
  for (icu::UnicodeString& word : words_of(name)) {
    if (!camel.isEmpty()) word.replace(0, word.moveIndex32(0, 1), u_toupper(word.char32At(0)));
    camel += word;
  }
  return camel.isEmpty() ? std::string(name) : utf8_of(camel);
}

std::string snake_case(std::string_view name) {
  std::vector<std::string> words;
  for (const icu::UnicodeString& word : words_of(name)) words.push_back(utf8_of(word));
  return words.empty() ? std::string(name) : joined(words, "_");
}

std::string xml_name(std::string_view name) {
  std::string valid;
  while (!name.empty()) {
    const std::string letter(first_characters(name, 1));
    valid += is_xml_name("a" + letter) ? letter : "_";
    name.remove_prefix(letter.size());
  }
  // An attribute named xmlns would move its element to another namespace.
  return is_xml_name(valid) && valid != "xmlns" ? valid : "_" + valid;
}

}  // namespace outfeed
