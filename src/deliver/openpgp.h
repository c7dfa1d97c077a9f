#pragma once

#include "deliver/destination.h"
#include "publish/staged_file.h"

namespace outfeed {

inline bool uses_openpgp(const DeliveryOptions& options) { return !options.encrypt_to.empty() || options.sign_with; }

// Encrypts to `encrypt_to` and signs with `sign_with`, through GnuPG and its keyring. A key that is missing, unusable
// or not the only one of its name is a bad_setting().
void apply_openpgp(const Target& target, const File& plain, bool as_text, const ByteSink& sink);
// Only looks the keys up.
void check_openpgp(const Target& target);

}  // namespace outfeed
