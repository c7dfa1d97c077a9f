#include "server/page.h"

asm(R"(
  .macro embed name, file
  \name:
  .incbin "\file"
  .byte 0
  .endm
  .pushsection .rodata
)"
    "embed outfeed_page_html, \"" OUTFEED_PAGE
    "/index.html\"\n"
    "embed outfeed_page_script, \"" OUTFEED_PAGE
    "/app.js\"\n"
    "embed outfeed_page_style, \"" OUTFEED_PAGE
    "/app.css\"\n"
    ".popsection");

extern "C" const char outfeed_page_html[], outfeed_page_script[], outfeed_page_style[];

namespace outfeed {

std::string_view page_html() { return outfeed_page_html; }
std::string_view page_script() { return outfeed_page_script; }
std::string_view page_style() { return outfeed_page_style; }

}  // namespace outfeed
