#pragma once

#include "layout/file_layout.h"
#include "publish/staged_file.h"

// Making a file that is being appended to ready for more rows. Each returns whether the file has anything in it, in
// which case it needs no header. A file that the rows do not belong in is bad data.

namespace outfeed {

// Checks the row of names, when there is one, and ends the last line.
bool continue_lines(StagedFile& file, const Format& format, const std::optional<std::string>& names_row);

// Also reopens an XML file's root.
bool continue_file(StagedFile& file, const FileLayout& layout);

}  // namespace outfeed
