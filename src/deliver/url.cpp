#include "deliver/url.h"

#include <absl/strings/ascii.h>
#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/percent.h"
#include "base/text.h"

namespace outfeed {

Url::Url(const std::string& text, const std::string& key) {
  const auto fault = [&](std::string_view reason) {
    return Error::bad_setting(key, fmt::format("{} is not a usable URL: {}", shown(text), reason),
                              "write it as SCHEME://USER@HOST:PORT/PATH, with %40 for @, %3F for ? and %23 for #");
  };
  if (has_control_character(percent_decoded(text))) throw fault("it holds a control character");
  if (text.find_first_of("?#") != std::string::npos) throw fault("it takes no parameters");
  if (text.find(":///") != std::string::npos) throw fault("it has no host");
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  const CURLUcode code =
      curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME | CURLU_ALLOW_SPACE);
  if (code != CURLUE_OK) throw fault(lower_case(curl_url_strerror(code)));
  const auto part = [&](CURLUPart which) -> std::optional<std::string> {
    char* value = nullptr;
    if (curl_url_get(url.get(), which, &value, 0) != CURLUE_OK) return std::nullopt;
    return percent_decoded(std::unique_ptr<char, void (*)(void*)>(value, curl_free).get());
  };
  scheme = part(CURLUPART_SCHEME).value_or("");
  user = part(CURLUPART_USER);
  host = part(CURLUPART_HOST).value_or("");
  port = part(CURLUPART_PORT);
  path = part(CURLUPART_PATH).value_or("/");
}

bool has_control_character(std::string_view text) { return std::ranges::any_of(text, absl::ascii_iscntrl); }

}  // namespace outfeed
