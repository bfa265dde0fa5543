#include "files.hpp"

#include <algorithm>
#include <filesystem>
#include <gpuprobe/error.hpp>
#include <set>
#include <string_view>

#include "support/file.hpp"

namespace gpuprobe::cli {
namespace {

namespace fs = std::filesystem;

// Where a file that does not exist yet would be made, also through a link that leads nowhere.
fs::path place_of(fs::path path) {
  constexpr int max_links = 40;
  std::error_code error;
  for (int links = 0; links < max_links && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return fs::weakly_canonical(fs::absolute(path, error), error);
}

// Empty if there is none, or it cannot be read.
std::string content_of(const std::string& path) {
  try {
    return has_content(path) ? file::read(path) : "";
  } catch (const Error&) {
    return {};
  }
}

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

// Our JSON begins with its format's name.
bool is_json(std::string_view text, const std::string& kind) {
  return text.starts_with('{') && holds(text.substr(0, 48), "\"gpuprobe-" + kind + '"');
}

bool is_page(std::string_view text) {
  return text.starts_with("<!DOCTYPE html>") && holds(text, " - gpuprobe</title>");
}

bool is_verdict_text(std::string_view text) {
  return starts_with_any(text, {"PASS: ", "FAIL: ", "INCONCLUSIVE: ", "host,device,uuid,verdict,",
                                "metric,unit,baseline,"}) ||
         is_json(text, "check") || is_json(text, "comparison") || is_json(text, "fleet") ||
         is_json(text, "trend") || (is_page(text) && holds(text, "class=\"banner ")) ||
         (text.starts_with("# HELP gpuprobe_") && holds(text, "\ngpuprobe_verdict{"));
}

void walk(const fs::path& folder, std::set<fs::path>& seen, Paths& files,
          std::vector<std::string>& faults) {
  if (!seen.insert(place_of(folder)).second) return;
  Paths entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (!entry->path().filename().native().starts_with('.')) entries.push_back(entry->path());
  }
  if (error) faults.push_back("cannot read the folder " + folder.native() + ": " + error.message());
  std::ranges::sort(entries);
  for (const std::string& path : entries) {
    if (fs::is_directory(path, error)) {
      walk(path, seen, files, faults);
    } else if (fs::is_regular_file(path, error) || error) {
      files.push_back(path);  // If it is a broken link, reading it says so.
    }
  }
}

}  // namespace

bool same_file(const std::string& a, const std::string& b) {
  std::error_code error;
  if (fs::exists(a, error) || fs::exists(b, error)) {
    return fs::is_regular_file(a, error) && fs::equivalent(a, b, error);
  }
  const fs::path place = place_of(a);
  return !place.empty() && place == place_of(b);
}

bool has_content(const std::string& path) {
  std::error_code error;
  return fs::is_regular_file(path, error) && fs::file_size(path, error) > 0;
}

bool is_rendering(const std::string& path) {
  const std::string text = content_of(path);
  if (holds(text, "\"gpuprobe-report\"") || is_json(text, "check")) return false;
  return is_verdict_text(text) || is_page(text) || is_json(text, "prediction") ||
         starts_with_any(text, {"# HELP gpuprobe_", "kind,name,value,unit,"}) ||
         holds(text.substr(0, 1024), "\n  Software  gpuprobe ");
}

bool is_verdict(const std::string& path) {
  return is_verdict_text(content_of(path));
}

std::string keep_figures(const std::string& path) {
  const std::string text = content_of(path);
  if (!is_json(text, "check") || !holds(text, "\"samples\":")) return {};
  fs::path copy = path;
  copy.replace_filename("." + copy.filename().native() + ".old");
  file::replace(copy, text);
  return copy;
}

Paths files_under(const std::string& folder, std::vector<std::string>& faults) {
  std::set<fs::path> seen;
  Paths files;
  const std::size_t earlier = faults.size();
  walk(folder, seen, files, faults);
  if (files.empty() && faults.size() == earlier) {
    faults.push_back(folder + ": the folder holds no files");
  }
  return files;
}

}  // namespace gpuprobe::cli
