#include "lint/diff/accounting.h"

#include <algorithm>

namespace podberth {

namespace {

bool sharesAWord(const std::optional<Setting>& setting, const std::set<std::string>& words) {
  return setting && !words.empty() &&
         std::ranges::any_of(setting->words(), [&](const std::string& word) { return words.contains(word); });
}

// Unordered unless it changes one amount to another.
std::partial_ordering directionOf(const ChangedLine& line) {
  const auto before = line.before ? Quantity::parse(line.before->value) : std::nullopt;
  const auto now = line.now ? Quantity::parse(line.now->value) : std::nullopt;
  return before && now ? *now <=> *before : std::partial_ordering::unordered;
}

}  // namespace

Accounting::Accounting(const ChangedFiles& files, const State& before, const State& now) {
  for (const auto& [key, subject] : now.subjects) {
    const auto old = before.subjects.find(key);
    compare(key, old != before.subjects.end() ? &old->second : nullptr, &subject);
  }
  for (const auto& [key, subject] : before.subjects) {
    if (!now.subjects.contains(key)) compare(key, &subject, nullptr);
  }
  for (const ChangedFile& file : files) {
    const auto isMadeFromIt = [&](const auto& one) { return one.second.changedFiles.contains(file.name); };
    const bool isUsed =
        std::ranges::any_of(now.subjects, isMadeFromIt) || std::ranges::any_of(before.subjects, isMadeFromIt);
    if (isUsed ? !file.isReordered : !isSeldomDeployed(file.name)) match(file);
  }
}

void Accounting::compare(const std::string& key, const State::Subject* before, const State::Subject* now) {
  Delta delta{before, now};
  Settings removed = before != nullptr ? before->settings : Settings();
  Settings added = now != nullptr ? now->settings : Settings();
  dropCommon(removed, added);
  for (const auto& [settings, words] : {std::pair(&removed, &delta.removedWords), {&added, &delta.addedWords}}) {
    for (const Setting& setting : *settings) {
      if (!delta.subject().isPool && !mayBearOnPlacement(setting, "")) continue;
      words->merge(setting.words());
      delta.onlyBounds = delta.onlyBounds && (setting.path == "allowed" || setting.path == "limits");
    }
  }
  if (!delta.removedWords.empty() || !delta.addedWords.empty()) deltas_.emplace(key, std::move(delta));
}

void Accounting::match(const ChangedFile& file) {
  const std::size_t first = lines_.size();
  for (const ChangedLine& change : file.lines) lines_.push_back({&file, &change});
  const std::span lines = std::span(lines_).subspan(first);
  std::vector<std::pair<const std::string*, bool>> fed;  // each subject's key, and whether any line may be behind it
  for (const auto& [key, delta] : deltas_) {
    const auto isMadeFromIt = [&](const State::Subject* one) {
      return one != nullptr && one->changedFiles.contains(file.name);
    };
    if (!isMadeFromIt(delta.before) && !isMadeFromIt(delta.now)) continue;
    bool isExplained = false;
    for (Line& line : lines) {
      // A pool may take its label from a variable of any name, but a pod's placement is under known keys.
      if ((!line.change->mayBear && (!delta.subject().isPool || delta.before == nullptr || delta.now == nullptr)) ||
          (!sharesAWord(line.change->now, delta.addedWords) && !sharesAWord(line.change->before, delta.removedWords)))
        continue;
      line.subjects.push_back(key);
      isExplained = true;
    }
    fed.emplace_back(&key, !isExplained || delta.before == nullptr || delta.now == nullptr);
  }
  // A template or a function may have turned the line's value into another.
  for (Line& line : lines) {
    if (!line.subjects.empty() || (!line.change->mayBear && lines.size() > 1)) continue;
    for (const auto& [key, isOpen] : fed) {
      if (isOpen || isExpression(line.change->setting())) line.subjects.push_back(*key);
    }
  }
}

const Accounting::Line* Accounting::causeOf(const State::Item& finding) const {
  enum class Tie : std::uint8_t { None, SameEnvironment, Pool, Own };
  const auto tieOf = [&](const Line& line) {
    Tie best = Tie::None;
    for (const std::string& key : line.subjects) {
      const State::Subject& subject = deltas_.at(key).subject();
      if (subject.environment == finding.environment)
        best = std::max(best, subject.isPool ? Tie::Pool : Tie::SameEnvironment);
      if (key == finding.subject) best = Tie::Own;
    }
    return best;
  };
  // Of equals, one that the finding names, then one that is still there, then the nearest to the finding's own line.
  const std::set<std::string> said =
      Setting{.value = finding.title + " " + std::string(aspectOf(finding, "details"))}.words();
  const std::int64_t own = parseInteger(aspectOf(finding, "line")).value_or(0);
  const auto rankOf = [&](const Line& line) {
    return std::tuple(tieOf(line), sharesAWord(line.change->now, said), line.change->now.has_value(),
                      -std::abs(own - line.change->line));
  };
  const auto best = std::ranges::max_element(lines_, {}, rankOf);
  return best != lines_.end() && tieOf(*best) != Tie::None ? &*best : nullptr;
}

const State::Subject* Accounting::doubtOn(const Line& line, const std::string& key) const {
  const Delta& delta = deltas_.at(key);
  const std::partial_ordering direction = directionOf(*line.change);
  if (!delta.subject().isPool) {
    // Fewer pods, smaller ones or none at all fit wherever they did.
    const bool asksLess =
        delta.now == nullptr || (std::is_lt(direction) && !mentions(line.change->setting().path, "select"));
    return asksLess || delta.now->doubt.empty() ? nullptr : delta.now;
  }
  if (delta.before == nullptr || (delta.onlyBounds && std::is_gt(direction))) return nullptr;
  return delta.before->doubt.empty() ? nullptr : delta.before;
}

std::vector<Accounting::Line> Accounting::notJudged(const std::set<const State::Item*>& errors) const {
  std::set<const Line*> causes;
  std::set<std::string_view> failed;
  for (const State::Item* error : errors) {
    causes.insert(causeOf(*error));
    failed.insert(error->subject);
  }
  std::vector<Line> found;
  for (const Line& line : lines_) {
    if (causes.contains(&line)) continue;
    const State::Subject* doubted = nullptr;
    for (const std::string& key : line.subjects) {
      if (doubted == nullptr && !failed.contains(key)) doubted = doubtOn(line, key);
    }
    if (doubted != nullptr) {
      found.push_back({line.file,
                       line.change,
                       {},
                       doubted->doubt + (doubted->environment.empty() ? "" : " (" + doubted->environment + ")"),
                       doubted->remedy});
    } else if (line.subjects.empty() && line.change->mayBear && !line.file->name.ends_with(kPolicyName)) {
      const bool isInfrastructure = mentions(line.file->name, ".tf") || line.file->name.ends_with(".hcl");
      found.push_back(
          {line.file,
           line.change,
           {},
           isInfrastructure ? "podberth cannot tell which pool or pods get it"
                            : "podberth cannot tell which pods get it",
           isInfrastructure
               ? "list its folder under `pools` in the policy, with any `varFiles`"
               : "name this file in the policy, under `charts` if it holds values or under `pools` if it holds pools"});
    }
  }
  return found;
}

}  // namespace podberth
