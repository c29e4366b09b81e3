#include "lint/diff/accounting.h"

#include <algorithm>

namespace podberth {

namespace {

bool shareAWord(const std::set<std::string>& few, const std::set<std::string>& many) {
  return std::ranges::any_of(few, [&](const std::string& word) { return many.contains(word); });
}

// Unordered unless it changes one amount to another.
std::partial_ordering directionOf(const ChangedLine& line) {
  const auto before = line.before ? Quantity::parse(line.before->value) : std::nullopt;
  const auto now = line.now ? Quantity::parse(line.now->value) : std::nullopt;
  return before && now ? *now <=> *before : std::partial_ordering::unordered;
}

}  // namespace

Accounting::Accounting(const ChangedFiles& files, const State& before, const State& now) : before_(before), now_(now) {
  for (const auto& [key, subject] : now.subjects) {
    const auto old = before.subjects.find(key);
    compare(key, {subject, old != before.subjects.end() ? &old->second : nullptr, &subject});
  }
  for (const auto& [key, subject] : before.subjects) {
    if (!now.subjects.contains(key)) compare(key, {subject, &subject, nullptr});
  }
  for (const ChangedFile& file : files) {
    const auto isMadeFromIt = [&](const auto& one) { return one.second.changedFiles.contains(file.name); };
    const bool isUsed =
        std::ranges::any_of(now.subjects, isMadeFromIt) || std::ranges::any_of(before.subjects, isMadeFromIt);
    if (isUsed ? !file.isReordered : !isSeldomDeployed(file.name)) match(file);
  }
  for (auto& [key, delta] : deltas_) {
    if (delta.lines.empty() && delta.now != nullptr && !delta.now->isPool) tieUnexplained(delta);
  }
  addsUnseenPool_ = std::ranges::any_of(lines_, [](const Line& one) {
    return one.fed.empty() && one.change->mayBear && one.file->status == ChangedFile::Status::Added &&
           isOfAPool(one.change->setting());
  });
}

// A workload's placement has changed through a line of another look, such as a parameter or a variable.
void Accounting::tieUnexplained(Delta& delta) {
  const auto any =
      std::ranges::find_if(lines_, [&](const Line& one) { return delta.now->changedFiles.contains(one.file->name); });
  if (any == lines_.end()) return;
  Line& line = delta.suspects.empty() ? *any : *delta.suspects.front();
  line.fed.push_back(&delta);
  delta.lines.push_back(&line);
}

bool Accounting::mayBeForNewPool(const State::Item& finding) const {
  return addsUnseenPool_ && deltas_.contains(finding.subject);
}

void Accounting::compare(const std::string& key, Delta delta) {
  Settings removed = delta.before != nullptr ? delta.before->settings : Settings();
  Settings added = delta.now != nullptr ? delta.now->settings : Settings();
  dropCommon(removed, added);
  for (const auto& [settings, words] : {std::pair(&removed, &delta.removedWords), {&added, &delta.addedWords}}) {
    for (const Setting& setting : *settings) {
      if (!delta.subject.isPool && !mayBearOnPlacement(setting, "")) continue;
      words->merge(setting.words());
      delta.onlyBounds = delta.onlyBounds && (setting.path == "allowed" || setting.path == "limits");
    }
  }
  if (!delta.removedWords.empty() || !delta.addedWords.empty()) deltas_.emplace(key, std::move(delta));
}

void Accounting::match(const ChangedFile& file) {
  std::vector<Line*> lines;
  std::map<std::string, std::vector<Line*>> adding;
  std::map<std::string, std::vector<Line*>> removing;
  for (const ChangedLine& change : file.lines) {
    Line& line = *lines.emplace_back(&lines_.emplace_back(&file, &change));
    if (change.now) line.words = change.now->words();
    for (const std::string& word : line.words) adding[word].push_back(&line);
    for (const std::string& word : change.before ? change.before->words() : std::set<std::string>())
      removing[word].push_back(&line);
  }
  const auto tie = [](Line& line, Delta& delta) {
    if (!line.fed.empty() && line.fed.back() == &delta) return;
    line.fed.push_back(&delta);
    delta.lines.push_back(&line);
  };
  std::vector<std::pair<Delta*, bool>> madeFromIt;  // each with whether any line may be behind it
  for (auto& [key, delta] : deltas_) {
    const auto isMadeFromIt = [&](const State::Subject* one) {
      return one != nullptr && one->changedFiles.contains(file.name);
    };
    if (!isMadeFromIt(delta.before) && !isMadeFromIt(delta.now)) continue;
    const bool isNewOrGone = delta.before == nullptr || delta.now == nullptr;
    const std::size_t known = delta.lines.size();
    for (const auto& [words, byWord] : {std::pair(&delta.addedWords, &adding), {&delta.removedWords, &removing}}) {
      for (const std::string& word : *words) {
        for (Line* line : (*byWord)[word]) {
          // A pool may take its label from a variable of any name, but a pod's placement is under known keys.
          if (line->change->mayBear || (delta.subject.isPool && !isNewOrGone)) {
            tie(*line, delta);
          } else {
            delta.suspects.push_back(line);
          }
        }
      }
    }
    madeFromIt.emplace_back(&delta, isNewOrGone || delta.lines.size() == known);
  }
  for (Line* line : lines) {
    // A template or a function may have turned the line's value into another.
    if (line->fed.empty() && (line->change->mayBear || lines.size() == 1)) {
      const bool isComputed = isExpression(line->change->setting());
      for (const auto& [delta, isOpen] : madeFromIt) {
        if (isOpen || isComputed) tie(*line, *delta);
      }
    }
    for (const Delta* delta : line->fed) {
      std::vector<const Line*>& all = linesIn_[{delta->subject.environment, delta->subject.isPool}];
      if (all.empty() || all.back() != line) all.push_back(line);
    }
  }
}

const Accounting::Line* Accounting::causeOf(const State::Item& finding) const {
  // Those that changed its own object, or else a pool, or else anything in its environment.
  const auto own = deltas_.find(finding.subject);
  const std::vector<const Line*>* lines =
      own != deltas_.end() && !own->second.lines.empty() ? &own->second.lines : nullptr;
  for (const bool ofPools : {true, false}) {
    const auto found = linesIn_.find({finding.environment, ofPools});
    if (lines == nullptr && found != linesIn_.end()) lines = &found->second;
  }
  if (lines == nullptr) return nullptr;
  // Of those, one that the finding names, then one that is still there, then the nearest to the finding's own line.
  const std::set<std::string> said =
      Setting{.value = finding.title + " " + std::string(aspectOf(finding, "details"))}.words();
  const std::int64_t number = parseInteger(aspectOf(finding, "line")).value_or(0);
  return std::ranges::max(*lines, {}, [&](const Line* line) {
    return std::tuple(shareAWord(line->words, said), line->change->now.has_value(),
                      -std::abs(number - line->change->line));
  });
}

const State::Subject* Accounting::doubtOn(const Line& line, const Delta& delta) {
  const std::partial_ordering direction = directionOf(*line.change);
  if (!delta.subject.isPool) {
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
  std::set<const Delta*> failed;
  std::set<std::string_view> failedKeys;
  for (const State::Item* error : errors) {
    causes.insert(causeOf(*error));
    failedKeys.insert(error->subject);
    if (const auto own = deltas_.find(error->subject); own != deltas_.end()) failed.insert(&own->second);
  }
  // A workload that could be judged, and no longer can although it is as it was, has lost that to a pool's change.
  std::map<std::string_view, const State::Subject*> lostIn;
  for (const auto& [key, subject] : now_.subjects) {
    const auto old = before_.subjects.find(key);
    if (!subject.isPool && !subject.doubt.empty() && old != before_.subjects.end() && old->second.doubt.empty() &&
        !deltas_.contains(key) && !failedKeys.contains(key))
      lostIn.emplace(subject.environment, &subject);
  }
  std::vector<Line> found;
  for (const Line& line : lines_) {
    if (causes.contains(&line)) continue;
    const State::Subject* doubted = nullptr;
    for (const Delta* delta : line.fed) {
      if (doubted == nullptr && !failed.contains(delta)) doubted = doubtOn(line, *delta);
      const auto lost = lostIn.find(delta->subject.environment);
      if (doubted == nullptr && delta->subject.isPool && lost != lostIn.end()) doubted = lost->second;
    }
    const std::optional<Setting>& now = line.change->now;
    if (now && !line.fed.empty() && namesAClass(*now) && !isExpression(*now) && !now->value.starts_with("system-") &&
        !now_.classes.contains(now->value)) {
      found.push_back({line.file, line.change, "podberth sees no class of that name",
                       "check its spelling; if it is right, keep the class's manifest in this environment"});
    } else if (doubted != nullptr) {
      found.push_back({line.file, line.change,
                       doubted->doubt + (doubted->environment.empty() ? "" : " (" + doubted->environment + ")"),
                       doubted->remedy});
    } else if (line.fed.empty() && line.change->mayBear && !line.file->name.ends_with(kPolicyName)) {
      const bool isInfrastructure = mentions(line.file->name, ".tf") || line.file->name.ends_with(".hcl");
      found.push_back(
          {line.file, line.change,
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
