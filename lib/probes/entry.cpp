#include "probes/entry.hpp"

#include <algorithm>
#include <array>

#include "probes/list.hpp"
#include "probes/sampling_options.hpp"

namespace gpuprobe {

using namespace values;

void add_sampling_options(Entry& entry, Sampling& rule) {
  entry.add("min-samples", "N", "Samples to take at least for each figure", [&rule](auto& text) {
    rule.min_samples = parse_count(text);
    rule.max_samples = std::max(rule.max_samples, rule.min_samples);
  });
  entry.add("max-samples", "N", "Samples to take at most", store(rule.max_samples, parse_count));
  entry.add("precision", "PERCENT", "Stop sampling once the median is known this well",
            store(rule.precision, parse_percent));
  entry.add("figure-budget", "TIME", "Time for one figure", store(rule.budget, parse_duration));
}

namespace {

struct Listed {
  const char* name;
  std::vector<MetricInfo> (*metrics)();
  void (*load)(const Gpu&);
  void (*describe)(Entry&);
};

#define GPUPROBE_LISTED(name) Listed{#name, name::metrics, name::load, name::describe},
constexpr std::array all_probes = {GPUPROBE_EACH_PROBE(GPUPROBE_LISTED)};

}  // namespace

void Entry::introduce(const char* summary, const char* example, std::vector<std::string> aliases) {
  info = {info.name, std::move(aliases), summary, example};
}

void Entry::add(const char* name, const char* value, const char* help, Setter set) {
  info.options.push_back({name, value, help});
  setters.push_back(std::move(set));
}

void Entry::add_only(const char* help, const Choices<bool*>& parts) {
  add("only", "PART,...", help, [parts](const std::string& list) {
    for (const auto& part : parts) *part.second = false;
    for (const std::string& item : split_list(list)) *parse_choice(item, parts) = true;
  });
}

Entry entry_at(std::size_t index) {
  const Listed& probe = all_probes.at(index);
  Entry entry{.info = {probe.name}, .metrics = probe.metrics, .load = probe.load};
  std::ranges::replace(entry.info.name, '_', '-');
  probe.describe(entry);
  if (entry.sampling != nullptr) add_sampling_options(entry, *entry.sampling);
  return entry;
}

std::vector<Entry> entries() {
  std::vector<Entry> all;
  while (all.size() < all_probes.size()) all.push_back(entry_at(all.size()));
  return all;
}

}  // namespace gpuprobe
