#include "lint/fix/splice.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "lint/fix/text_layout.h"
#include "rules/document/comments.h"
#include "rules/document/parser/parse.h"
#include "rules/document/text.h"
#include "rules/engine/change.h"

namespace podberth {
namespace {

// What happens to the children of one collection.
struct Membership {
  std::vector<const Value*> removed;
  std::vector<const Value*> added;
};

class Splicer {
 public:
  Splicer(std::string_view text, const Value& root)
      : text_(text), lines_(text), root_(root), layout_(TextLayout::of(text, root)) {
    noteParents(root);
  }

  std::vector<Splice> run(const std::vector<Change>& changes) {
    std::map<const Value*, Membership> memberships;
    std::map<const Value*, const Change*> lastChange;
    for (const Change& change : changes) {
      if (change.op == Change::Op::Add) memberships[change.parent].added.push_back(change.after);
      if (change.op == Change::Op::Remove) memberships[change.parent].removed.push_back(change.before);
      lastChange[change.parent] = &change;
    }
    // Inner collections go first, so that of two insertions at one place the deeper comes first.
    for (const Change& change : changes) {
      const Value& parent = *change.parent;
      if (change.op == Change::Op::Replace) replace(parent, *change.before, *change.after);
      if (lastChange[&parent] != &change || !memberships.contains(&parent)) continue;
      if (parent.style == Value::Style::Block) {
        editBlock(parent, memberships[&parent]);
      } else {
        editFlow(parent, memberships[&parent]);
      }
    }
    std::ranges::stable_sort(splices_, {}, [](const Splice& splice) { return std::pair(splice.begin, splice.end); });
    return std::move(splices_);
  }

 private:
  void noteParents(const Value& value) {
    for (const Value& child : value.children) {
      if (value.style == Value::Style::Block && value.isMap() && child.isCollection() && child.isEmpty())
        emptyUnderBlockKey_.insert(&child);
      noteParents(child);
    }
  }

  void put(std::size_t begin, std::size_t end, std::string text = {}) {
    splices_.push_back({begin, std::max(begin, end), std::move(text)});
  }
  void insert(std::size_t at, std::string text) { put(at, at, std::move(text)); }
  std::size_t afterColon(const Value& member) const {
    return std::min(text_.find(':', member.keySpan.end), text_.size() - 1) + 1;
  }
  static std::size_t startOf(const Value& parent, const Value& child) {
    return parent.isMap() ? child.keySpan.begin : child.span.begin;
  }

  std::vector<Span> commentsBetween(std::size_t begin, std::size_t end) {
    if (!comments_) comments_ = commentsIn(text_, root_);
    const auto from = [&](std::size_t at) {
      return std::ranges::lower_bound(*comments_, at, {}, [](Span one) -> std::size_t { return one.begin; });
    };
    return {from(begin), from(std::max(begin, end))};
  }

  // Like put(), but the comments in that stretch stay, each followed by the line break that it needs.
  void putKeepingComments(std::size_t begin, std::size_t end, std::string text = {}) {
    for (const Span comment : commentsBetween(begin, end)) {
      text.append(" ").append(text_.substr(comment.begin, comment.end - comment.begin));
      const bool last = text_.find('#', comment.end) >= end && end == lines_.endOf(end);
      if (!last) text.append(layout_.lineEnd).append(marginOf(end)).append(" ");
    }
    put(begin, end, std::move(text));
  }

  // Takes the value away, leaving the key and any comment, and puts block lines below.
  void openUp(const Value& member, const Value& value) {
    const std::size_t begin = text_.substr(0, member.span.begin).find_last_not_of(" \t") + 1;
    put(lines_.startOf(member.span.begin) < begin ? begin : member.span.begin, member.span.end);
    insert(lines_.endOf(member.span.end), layout_.blockChildren(value, columnOf(text_, member.keySpan.begin)));
  }

  void replace(const Value& parent, const Value& before, const Value& after) {
    if (parent.style == Value::Style::Block && parent.isMap() && !after.children.empty()) {
      openUp(before, after);
      return;
    }
    std::string text = after.isCollection() ? layout_.flow(after, false) : layout_.scalar(after, before.style);
    if (after.isCollection() && startsLine(before.keySpan.begin))
      text = layout_.flowItem(after, false, marginOf(before.keySpan.begin));
    if (before.span.end > before.span.begin) {
      putKeepingComments(before.span.begin, before.span.end, std::move(text));
    } else if (parent.isMap() && !text_.substr(nextToken(text_, before.keySpan.end)).starts_with(':')) {
      insert(before.keySpan.end, ": " + text);
    } else {
      insert(parent.isMap() ? afterColon(before) : before.span.begin, " " + text);
    }
  }

  bool startsLine(std::size_t at) const {
    return text_.substr(0, at).find_last_not_of(" \t\r") + 1 == lines_.startOf(at);
  }

  std::string_view marginOf(std::size_t at) const {
    const std::string_view line = text_.substr(lines_.startOf(at));
    return line.substr(0, line.find_first_not_of(" \t"));
  }

  // Comments that are indented below the last child belong to it, so new children go after them.
  std::size_t endOfBlock(const Value& block, std::size_t column) const {
    std::size_t end = lines_.endOf(block.span.end);
    while (true) {
      const std::size_t next = std::min(text_.find('\n', end), text_.size() - 1) + 1;
      const std::size_t content = text_.find_first_not_of(' ', next);
      if (content == std::string_view::npos || text_[content] != '#' || content - next <= column) return end;
      end = lines_.endOf(content);
    }
  }

  // Removes whole lines, with the line break before them, and keeps the comments that were on them.
  void removeLines(std::size_t first, std::size_t last) {
    const std::size_t start = lines_.startOf(first);
    const std::size_t end = lines_.endOf(last);
    std::string kept;
    for (const Span comment : commentsBetween(start, end)) {
      kept.append(layout_.lineEnd)
          .append(marginOf(startsLine(comment.begin) ? comment.begin : first))
          .append(text_.substr(comment.begin, comment.end - comment.begin));
    }
    const std::string_view before = text_.substr(0, start);
    put(start - std::min<std::size_t>(start, before.ends_with("\r\n") ? 2 : 1), end, std::move(kept));
  }

  void editBlock(const Value& block, const Membership& membership) {
    const auto beginOf = [&](const Value& child) {
      return block.isMap() ? child.keySpan.begin
                           : dashOf(text_, block, static_cast<std::size_t>(&child - block.children.data()));
    };
    for (const Value* child : membership.removed)
      removeLines(beginOf(*child), std::max(child->span.end, child->keySpan.end));
    if (membership.added.empty()) {
      if (membership.removed.size() == block.children.size()) insert(afterColon(block), block.isMap() ? " {}" : " []");
      return;
    }
    const Value* own = block.isMap() ? firstOwnMember(block) : &block.first();
    const std::size_t column = columnOf(text_, own != nullptr ? beginOf(*own) : block.span.begin);
    const bool flowItems = block.isList() && block.children.back().style == Value::Style::Flow;
    const std::size_t at = endOfBlock(block, column);

    for (const Value* child : membership.added) {
      if (flowItems) {
        insert(at, layout_.lineEnd + std::string(column, ' ') + "-" + std::string(layout_.afterDash - 1, ' ') +
                       layout_.flow(*child, false));
      } else {
        insert(at, block.isMap() ? layout_.blockMember(*child, column) : layout_.blockItem(*child, column));
      }
    }
  }

  std::optional<std::size_t> commaAfter(const Value& child) const {
    const std::size_t next = nextToken(text_, std::max(child.span.end, child.keySpan.end));
    return text_.substr(next).starts_with(',') ? std::optional(next) : std::nullopt;
  }

  void removeFromFlow(const Value& flow, const Value& child) {
    std::size_t begin = startOf(flow, child);
    const auto comma = commaAfter(child);
    std::size_t end = child.span.end;
    const bool adjacent = comma && trim(text_.substr(end, *comma - end)).empty();
    if (adjacent) end = *comma + 1;
    if (comma && !adjacent) put(*comma, *comma + 1);
    if (startsLine(begin) && trim(text_.substr(end, lines_.endOf(end) - end)).empty()) {
      removeLines(begin, end);
      return;
    }
    // One of the spaces around it goes too, but never the one that a comment needs.
    if (&child == flow.children.data() && text_.substr(end).starts_with(' ') && !text_.substr(end).starts_with(" #"))
      ++end;
    if (&child != flow.children.data() && text_[begin - 1] == ' ' && !startsLine(begin)) --begin;
    putKeepingComments(begin, end);
  }

  void fillEmptyFlow(const Value& flow, const std::vector<const Value*>& added) {
    if (emptyUnderBlockKey_.contains(&flow) && flow.span.end - flow.span.begin <= 3) {
      Value filled = flow;
      for (const Value* child : added) filled.children.push_back(*child);
      openUp(flow, filled);
      return;
    }
    const std::string margin(marginOf(flow.span.begin));
    const std::string inner = margin + layout_.jsonIndent;
    const std::string opening = layout_.jsonIndent.empty() ? "" : layout_.lineEnd + inner;
    Strings items;
    for (const Value* child : added) items.push_back(opening + layout_.flowItem(*child, flow.isMap(), inner));
    const std::size_t inside = text_.find_first_of("[{", flow.span.begin) + 1;
    const bool closesOnSameLine = lines_.endOf(inside) >= flow.span.end && flow.children.empty();
    insert(inside, join(items, opening.empty() && layout_.spaced ? ", " : ",") +
                       (!opening.empty() && closesOnSameLine ? layout_.lineEnd + margin : ""));
  }

  void editFlow(const Value& flow, const Membership& membership) {
    const Value* last = nullptr;
    for (const Value& child : flow.children) {
      if (!child.merged && !contains(membership.removed, &child)) last = &child;
    }
    if (last == nullptr && !membership.added.empty()) fillEmptyFlow(flow, membership.added);
    for (const Value* child : membership.removed) removeFromFlow(flow, *child);
    if (last == nullptr) return;

    const auto comma = commaAfter(*last);
    const bool trailing = commaAfter(flow.children.back()).has_value();
    if (membership.added.empty()) {
      if (comma && !trailing) put(*comma, *comma + 1);
      return;
    }
    const std::size_t start = startOf(flow, *last);
    const std::size_t end = comma ? *comma + 1 : last->span.end;
    const bool ownLines = startsLine(start) && lines_.startOf(start) > flow.span.begin;
    std::string text;
    for (const Value* child : membership.added) {
      if (child != membership.added.front()) text += ",";
      text += ownLines ? layout_.lineEnd + std::string(marginOf(start)) +
                             layout_.flowItem(*child, flow.isMap(), marginOf(start))
                       : (layout_.spaced ? " " : "") + layout_.flow(*child, flow.isMap());
    }
    if (!comma) insert(end, ",");
    insert(ownLines && nextToken(text_, end) >= lines_.endOf(end) ? lines_.endOf(end) : end,
           text + (trailing ? "," : ""));
  }

  std::string_view text_;
  LineIndex lines_;
  const Value& root_;
  TextLayout layout_;
  std::unordered_set<const Value*> emptyUnderBlockKey_;
  std::optional<std::vector<Span>> comments_;
  std::vector<Splice> splices_;
};

}  // namespace

std::string applySplices(std::string_view text, std::span<const Splice> splices) {
  std::string result;
  std::size_t at = 0;
  for (const Splice& splice : splices) {
    result.append(text.substr(at, splice.begin - at)).append(splice.text);
    at = splice.end;
  }
  return result.append(text.substr(at));
}

std::optional<std::vector<Splice>> spliceInto(std::string_view text, const Value& original, const Value& edited) {
  const std::vector<Change> changes = changesBetween(original, edited);
  if (std::ranges::any_of(changes, &Change::shared)) return std::nullopt;
  std::vector<Splice> splices = Splicer(text, original).run(changes);
  const auto overlap = [](const Splice& first, const Splice& second) { return first.end > second.begin; };
  if (std::ranges::adjacent_find(splices, overlap) != splices.end() ||
      (!splices.empty() && splices.back().end > text.size()))
    return std::nullopt;
  try {
    const std::string result = applySplices(text, splices);
    const Value reread = parseDocument(result);
    if (sameValue(reread, edited) && commentsIn(result, reread).size() == commentsIn(text, original).size())
      return splices;
  } catch (const SyntaxError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace podberth
