#include "lint/source/ignore_comments.h"

#include "rules/checks/catalog.h"
#include "rules/document/comments.h"

namespace podberth {
namespace {

// The outermost field that starts at or after `offset`; failing that, the last one that holds it.
Path fieldFrom(const Field& parent, std::size_t offset) {
  for (const Field& child : parent->isList() ? parent.items() : parent.members()) {
    if (child->merged) continue;
    if ((parent->isMap() ? child->keySpan : child->span).begin >= offset) return child.path();
    if (child->span.end > offset) return fieldFrom(child, offset);
  }
  return parent.path();
}

// "ignore a-rule, b-rule -- because" gives the two rules.
Strings rulesNamed(std::string_view comment) {
  static const Pattern kDirective(R"(.*#\s*podberth:\s*ignore\b.*)");
  if (!kDirective.matches(comment)) return {};
  Strings rules;
  const std::string_view list =
      comment.substr(comment.find("ignore", comment.find("podberth:")) + std::string_view("ignore").size());
  for (std::string_view part : split(list, ',')) {
    part = trim(part);
    const std::size_t end = part.find_first_of(" \t:");
    // After a comma, words that name no rule are the reason.
    if (!rules.empty() && end != std::string_view::npos && catalog().find(part.substr(0, end)) == nullptr) break;
    rules.emplace_back(part.substr(0, end));
    if (end != std::string_view::npos) break;
  }
  return rules;
}

}  // namespace

std::vector<Ignore> ignoreComments(const Chunk& chunk, const Value& document) {
  const std::string_view text = chunk.text();
  std::vector<Ignore> ignores;
  if (!mentions(text, "podberth:")) return ignores;
  for (const Span comment : commentsIn(text, document)) {
    const std::size_t lineStart = text.substr(0, comment.begin).rfind('\n') + 1;
    for (std::string& rule : rulesNamed(text.substr(comment.begin, comment.end - comment.begin))) {
      ignores.push_back({std::move(rule), fieldFrom(Field(document), lineStart), chunk.locate(comment, comment)});
    }
  }
  return ignores;
}

std::vector<Ignore> ignoresFor(const std::vector<Ignore>& all, const Path& path) {
  std::vector<Ignore> own;
  for (const Ignore& ignore : all) {
    if (!path.covers(ignore.scope) && !ignore.scope.covers(path)) continue;
    Strings steps = ignore.scope.steps();
    steps.erase(steps.begin(), steps.begin() + std::min(std::ssize(steps), std::ssize(path.steps())));
    const bool onHeader = !steps.empty() && (steps[0] == "apiVersion" || steps[0] == "kind" || steps[0] == "metadata");
    Path scope;
    for (const std::string& step : onHeader ? Strings() : steps) scope = scope / step;
    own.push_back({ignore.rule, std::move(scope), ignore.location});
  }
  return own;
}

}  // namespace podberth
