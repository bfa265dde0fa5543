#include "timing/output_check.hpp"

#include <algorithm>

#include "support/require.hpp"
#include "support/values.hpp"

namespace gpuprobe::timing {
namespace {

bool is_small(const DeviceArray& array) {
  return elements_of(array).count < few_elements;
}

bool overlaps_any(const DeviceArray& array, const Arrays& arrays) {
  return std::ranges::any_of(arrays, [&](const DeviceArray& each) { return overlap(array, each); });
}

}  // namespace

OutputCheck::OutputCheck(Gpu& gpu, const Plan& plan, const cuda::ContextEvents* others,
                         std::vector<Callee>& callees)
    : gpu_(gpu), options_(plan.options), others_(others), strict_(!options_.reference.empty()) {
  for (std::size_t i = 0; i < callees.size(); ++i) {
    parties_.push_back({&callees[i], &plan.entrants[i].outputs});
    if (!options_.inputs) continue;
    // The first calls are all checked, and no function can tell which of the later ones are.
    callees[i].before = [this, i] {
      constexpr int all_checked = 16;
      before_call(i, timed_ && (parties_[i].checks < all_checked || chance_() % 4 == 0));
    };
    callees[i].after = [this, i] { after_call(i); };
  }
  if (const std::optional<Entrant>& reference = plan.untimed_reference) {
    untimed_ = {reference->call, reference->set_up, reference->name, callees.front().refusals};
    parties_.push_back({&untimed_, &reference->outputs});
  }
}

void OutputCheck::start() {
  try {
    choose_yardsticks();
    for (std::size_t i = 0; i < parties_.size(); ++i) check_one_call(i);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory || strict_) throw;
    for (Party& party : parties_) party.held_to = nullptr;
    yardsticks_.clear();
    verdicts_.unchecked = reason::out_of_memory;
  }
}

void OutputCheck::check_again() {
  if (!strict_ || options_.inputs) return;
  call(yardsticks_.begin()->first);  // a binding spoils the memory that it then gives up
  for (std::size_t i = 0; i < parties_.size(); ++i) check_one_call(i);
}

// With no reference, each entrant is held to the first that has outputs like its own, and that
// gives the same twice.
void OutputCheck::choose_yardsticks() {
  std::vector<std::size_t> waiting;
  for (std::size_t i = 0; i < parties_.size(); ++i) {
    if (strict_ || *parties_[i].outputs || options_.inputs) waiting.push_back(i);
  }
  if (strict_) {
    const std::size_t reference = *std::ranges::find(
        waiting, options_.reference, [&](std::size_t i) { return parties_[i].callee->name; });
    Yardstick* const yardstick = learn(reference, {});
    for (const std::size_t i : waiting) parties_[i].held_to = i == reference ? nullptr : yardstick;
    return;
  }
  if (waiting.size() < 2) return;
  std::vector<Arrays> seen(parties_.size());
  for (const std::size_t i : waiting) {
    new_inputs(false);
    seen[i] = call(i);
    for (DeviceArray& array : seen[i]) array.owner.reset();
  }
  std::erase_if(waiting, [&](std::size_t i) {
    return parties_[i].callee->failure || (seen[i].empty() && inputs_.empty());
  });
  while (!waiting.empty()) {
    const std::size_t first = waiting.front();
    waiting.erase(waiting.begin());
    std::vector<std::size_t> group;
    std::vector<void*> addresses;
    for (const std::size_t i : waiting) {
      if (!alike(seen[i], seen[first])) continue;
      group.push_back(i);
      for (const DeviceArray& array : seen[i]) addresses.push_back(array.data);
    }
    Yardstick* const yardstick = group.empty() ? nullptr : learn(first, addresses);
    for (const std::size_t i : group) parties_[i].held_to = yardstick;
    std::erase_if(waiting, [&](std::size_t i) { return parties_[i].held_to != nullptr; });
  }
}

OutputCheck::Yardstick* OutputCheck::learn(std::size_t party,
                                           const std::vector<void*>& others_outputs) {
  const std::string the_reference = "the reference " + values::quoted(options_.reference);
  Yardstick& yardstick = yardsticks_[party] = {party};
  new_inputs(true);
  const Arrays first = call(party);
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const bool writes = has_changed(i) || overlaps_any(inputs_[i], first);
    yardstick.uses.push_back(writes ? Use::updates : Use::reads);
  }
  keep(yardstick, first);
  require(!strict_ || !kept_.arrays().empty(),
          the_reference + " gives no array on this card, and writes to none of its inputs");
  restore_inputs(yardstick);
  const Arrays second = call(party);
  const std::string differs = difference(yardstick, second);
  require(!strict_ || differs.empty(),
          the_reference + " does not give the same twice: " + differs +
              ". Seed it in set_up if it is random, and give it inputs if it works in place");
  if (!differs.empty() || kept_.arrays().empty()) return nullptr;

  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (yardstick.uses[i] == Use::updates && same_without(yardstick, inputs_[i], first_inputs_[i]))
      yardstick.uses[i] = Use::overwrites;
  }
  // An output that stays at one address may be an input too, or be written only in part.
  for (std::size_t i = 0; i < first.size(); ++i) {
    const bool stays = i < second.size() && first[i].data == second[i].data;
    const bool matters =
        strict_ || options_.inputs || std::ranges::count(others_outputs, first[i].data) > 0;
    const bool all_written =
        !is_input(first[i]) && (!stays || (matters && same_without(yardstick, first[i], kept_[i])));
    yardstick.poisons.push_back(all_written);
    if (all_written && stays && !options_.inputs) yardstick.shared.push_back(first[i]);
  }
  if (!options_.inputs) return &yardstick;
  // One that does not follow the inputs may be the caller's own data, handed back.
  new_inputs(false);
  const Arrays other = call(party);
  for (std::size_t i = 0; i < std::min(first.size(), other.size()); ++i) {
    if (difference(yardstick, kept_[i], other[i], 1).empty()) yardstick.poisons[i] = false;
  }
  return &yardstick;
}

// Whether the yardstick gives what was kept even when this array is spoilt, which it is not for
// long.
bool OutputCheck::same_without(Yardstick& yardstick, const DeviceArray& array,
                               const DeviceArray& copy) {
  if (array.read_only) return false;
  restore_inputs(yardstick);
  (options_.inputs ? poison_array : zero_array)(gpu_, array);
  try {
    const bool same = difference(yardstick, call(yardstick.party)).empty();
    copy_array(gpu_, array, copy);
    return same;
  } catch (...) {
    copy_array(gpu_, array, copy);
    throw;
  }
}

void OutputCheck::check_one_call(std::size_t party) {
  Callee& callee = *parties_[party].callee;
  if (parties_[party].held_to == nullptr) return;
  gpu_.pacer().checkpoint();
  before_call(party, true);
  callee.prepare(gpu_.stream());
  gpu_.wait();
  callee.launch(gpu_.stream());
  after_call(party);
}

void OutputCheck::before_call(std::size_t party, bool checked) {
  const Yardstick* yardstick = parties_[party].held_to;
  checking_ = checked && yardstick != nullptr;
  if (yardstick == nullptr && yardsticks_.contains(party)) yardstick = &yardsticks_.at(party);
  new_inputs(false);
  // Every timed call, the yardstick's too, finds its arrays and L2 as a checked one does.
  if (yardstick != nullptr && (checking_ || timed_)) {
    require(inputs_.size() == yardstick->uses.size(), "the number of inputs keeps changing");
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (yardstick->uses[i] == Use::overwrites) poison_array(gpu_, inputs_[i]);
    }
    for (const DeviceArray& array : yardstick->shared) zero_array(gpu_, array);
    if (!inputs_.empty()) first_inputs_.take(gpu_, inputs_);
  }
  gpu_.wait();  // the call may work in any stream
}

void OutputCheck::after_call(std::size_t party) {
  if (others_ != nullptr) others_->join(gpu_.stream());
  if (std::exchange(checking_, false)) judge(party);
}

void OutputCheck::judge(std::size_t party) {
  Party& judged = parties_[party];
  Yardstick& yardstick = *judged.held_to;
  const Callee& reference = *parties_[yardstick.party].callee;
  ++judged.checks;
  const Arrays got = outputs_of(party);
  keep(yardstick, got);
  std::string differs = changed_input(yardstick);
  if (differs.empty()) {
    restore_inputs(yardstick);
    const Arrays wanted = call(yardstick.party);
    differs = difference(yardstick, wanted);
    if (differs.empty() && !judged.callee->failure && !reference.failure) {
      // Whoever gets this memory next finds no answer in it.
      for (const Arrays* outputs : {&got, &wanted}) {
        for (std::size_t i = 0; i < std::min(outputs->size(), yardstick.poisons.size()); ++i) {
          if (options_.inputs && yardstick.poisons[i] && !is_input((*outputs)[i]))
            poison_array(gpu_, (*outputs)[i]);
        }
      }
      return;
    }
    if (!strict_ && !disagrees_repeatably(party)) differs.clear();
  }
  judged.held_to = nullptr;
  if (differs.empty() || judged.callee->failure || reference.failure) return;
  if (strict_) {
    verdicts_.wrong[party] = differs;
  } else {
    verdicts_.disagrees[party] = "against " + values::quoted(reference.name) + ", " + differs;
  }
}

// An input that the yardstick has no use for is room for an output, or for scratch.
std::string OutputCheck::changed_input(Yardstick& yardstick) {
  std::vector<std::pair<std::size_t, Differences>> changed;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (yardstick.uses[i] != Use::reads) continue;
    const Differences found = compare_arrays(gpu_, inputs_[i], first_inputs_[i], {.bitwise = true});
    if (found.count > 0) changed.emplace_back(i, found);
  }
  for (const auto& [i, found] : changed) copy_array(gpu_, inputs_[i], first_inputs_[i]);
  for (const auto& [i, found] : changed) {
    if (!same_without(yardstick, inputs_[i], first_inputs_[i]))
      return "it changed " + inputs_[i].name + " " + in_words(found, inputs_[i]);
    yardstick.uses[i] = Use::ignores;
  }
  return "";
}

// Each of the two must repeat itself far better than it meets the other, in calls that follow each
// other. That rules out random values, state that moves on, and buffers that take turns.
bool OutputCheck::disagrees_repeatably(std::size_t party) {
  Yardstick& yardstick = *parties_[party].held_to;
  const auto again = [&](std::size_t who) {
    gpu_.pacer().checkpoint();
    restore_inputs(yardstick);
    for (const DeviceArray& array : yardstick.shared) zero_array(gpu_, array);
    return call(who);
  };
  const int rounds = std::ranges::any_of(kept_.arrays(), is_small) ? 8 : 1;
  for (int round = 0; round < rounds; ++round) {
    for (const auto& [one, other] :
         {std::pair(party, yardstick.party), std::pair(yardstick.party, party)}) {
      keep(yardstick, again(one));
      if (!difference(yardstick, again(one), 0.25).empty()) return false;
      const Arrays others = again(other);
      if (!alike(others, {kept_.arrays().begin(), kept_.arrays().begin() + kept_outputs_}) ||
          difference(yardstick, others, 0.5).empty()) {
        return false;
      }
    }
  }
  again(yardstick.party);  // so that outputs which they share are left whole
  return true;
}

void OutputCheck::new_inputs(bool copied) {
  if (!options_.inputs) return;
  inputs_ = usable(options_.inputs(gpu_.stream()), "input");
  if (copied) first_inputs_.take(gpu_, inputs_);
}

void OutputCheck::restore_inputs(const Yardstick& yardstick) {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (yardstick.uses[i] != Use::reads) copy_array(gpu_, inputs_[i], first_inputs_[i]);
  }
}

Arrays OutputCheck::usable(Arrays arrays, const std::string& kind) const {
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i].name.empty())
      arrays[i].name = arrays.size() == 1 ? "the " + kind : kind + " " + std::to_string(i);
  }
  std::erase_if(arrays, [&](const DeviceArray& array) {
    const bool reachable = is_reachable(gpu_, array);
    require(reachable || !strict_, array.name + " is not in memory that this card can read");
    return !reachable;
  });
  return arrays;
}

Arrays OutputCheck::outputs_of(std::size_t party) {
  if (parties_[party].callee->failure) return {};
  return usable((*parties_[party].outputs)(gpu_.stream()), "output");
}

Arrays OutputCheck::call(std::size_t party) {
  Callee& callee = *parties_[party].callee;
  callee.prepare(gpu_.stream());
  gpu_.wait();
  callee.launch(gpu_.stream());
  if (others_ != nullptr) others_->join(gpu_.stream());
  return outputs_of(party);
}

void OutputCheck::keep(const Yardstick& yardstick, const Arrays& outputs) {
  Arrays results = outputs;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (yardstick.uses[i] == Use::updates || yardstick.uses[i] == Use::overwrites)
      results.push_back(inputs_[i]);
  }
  kept_.take(gpu_, results);
  kept_outputs_ = outputs.size();
}

// Between what was kept and what the last call gave, with this share of the tolerance.
std::string OutputCheck::difference(Yardstick& yardstick, const Arrays& wanted, double share) {
  const auto in_place = [&](const DeviceArray& array) { return is_input(array); };
  // A function that writes in place need not return what it wrote.
  const bool by_inputs = (wanted.empty() || kept_outputs_ == 0) &&
                         kept_.arrays().size() > kept_outputs_ &&
                         std::ranges::all_of(wanted, in_place);
  if (!by_inputs && wanted.size() != kept_outputs_) {
    return "the number of its outputs is " + std::to_string(kept_outputs_) + ", not " +
           std::to_string(wanted.size());
  }
  std::string differs;
  for (std::size_t i = 0; !by_inputs && differs.empty() && i < wanted.size(); ++i)
    differs = difference(yardstick, kept_[i], wanted[i], share);
  for (std::size_t i = 0, place = kept_outputs_; differs.empty() && i < inputs_.size(); ++i) {
    if (yardstick.uses[i] != Use::updates && yardstick.uses[i] != Use::overwrites) continue;
    const auto is_it = [&](const DeviceArray& output) {
      return output.data == inputs_[i].data && output.shape == inputs_[i].shape;
    };
    if (by_inputs || std::ranges::none_of(wanted, is_it))
      differs = difference(yardstick, kept_[place], inputs_[i], share);
    ++place;
  }
  return differs;
}

std::string OutputCheck::difference(Yardstick& yardstick, const DeviceArray& got,
                                    const DeviceArray& want, double share) {
  std::string how = misfit(got, want, strict_);
  if (how.empty()) {
    Allowance allowance = allowance_for(got.type, want.type, options_.rtol, options_.atol);
    for (double* part :
         {&allowance.relative, &allowance.of_usual, &allowance.on_average, &allowance.of_nearest})
      *part *= share;
    double& usual = yardstick.usual_sizes[want.name];
    if (is_small(want)) allowance.least_usual = usual;
    const Differences found = compare_arrays(gpu_, got, want, allowance);
    usual = found.usual;
    if (found.count > 0) how = in_words(found, want);
  }
  return how.empty() ? how : want.name + " differs " + how;
}

bool OutputCheck::is_input(const DeviceArray& array) const {
  return overlaps_any(array, inputs_);
}

bool OutputCheck::has_changed(std::size_t input) const {
  return compare_arrays(gpu_, inputs_[input], first_inputs_[input], {.bitwise = true}).count > 0;
}

}  // namespace gpuprobe::timing
