// What the files on a command line are, so that none is lost or misread.
#pragma once

#include <string>
#include <vector>

namespace gpuprobe::cli {

using Paths = std::vector<std::string>;

// Whether both lead to one regular file, or would create the same one.
bool same_file(const std::string& a, const std::string& b);

// Whether it is a regular file that is not empty.
bool has_content(const std::string& path);

// Whether a file is a page, a table or the like that gpuprobe wrote, and holds no report.
bool is_rendering(const std::string& path);

// Whether a file is what check, compare or fleet wrote, in any format.
bool is_verdict(const std::string& path);

// If a file is a check's JSON with figures, which may be their only copy, copies it to a hidden
// name beside it and returns that. Otherwise it returns nothing. Throws `io`.
std::string keep_figures(const std::string& path);

// The files under a folder, in order. Hidden names and pipes are passed over. Links are followed,
// each folder once. A folder that cannot be read, or a top one with no files, adds a fault.
Paths files_under(const std::string& folder, std::vector<std::string>& faults);

}  // namespace gpuprobe::cli
