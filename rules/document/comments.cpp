#include "rules/document/comments.h"

#include <algorithm>

#include "rules/document/text.h"

namespace podberth {
namespace {

void collectScalars(std::string_view text, const Value& value, std::vector<Span>& spans) {
  spans.push_back(value.keySpan);
  Span span = value.span;
  // The header of a block scalar can carry a comment.
  if (value.style == Value::Style::BlockScalar)
    span.begin = static_cast<std::uint32_t>(std::min<std::size_t>(text.find('\n', span.begin), span.end));
  if (!value.isCollection()) spans.push_back(span);
  for (const Value& child : value.children) collectScalars(text, child, spans);
}

}  // namespace

std::vector<Span> commentsIn(std::string_view text, const Value& root) {
  std::vector<Span> scalars;
  collectScalars(text, root, scalars);
  std::ranges::sort(scalars, {}, &Span::begin);
  std::vector<Span> comments;
  auto next = scalars.begin();
  std::size_t scalarEnd = 0;
  for (std::size_t at = text.find('#'); at != std::string_view::npos; at = text.find('#', at + 1)) {
    for (; next != scalars.end() && next->begin <= at; ++next) scalarEnd = std::max<std::size_t>(scalarEnd, next->end);
    if (at < scalarEnd || (at > 0 && !trim(text.substr(at - 1, 1)).empty())) continue;
    const std::size_t end = std::min(text.find_first_of("\r\n", at), text.size());
    comments.push_back({static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(end)});
    at = end - 1;
  }
  return comments;
}

}  // namespace podberth
