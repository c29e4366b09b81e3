#include <gtest/gtest.h>

#include "rules/document/comments.h"
#include "rules/document/encoding.h"
#include "rules/document/limits.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"
#include "rules/document/path.h"
#include "rules/document/text.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

std::string_view textAt(std::string_view text, Span span) { return text.substr(span.begin, span.end - span.begin); }

TEST(Spans, CountBytesPastMultibyteText) {
  constexpr std::string_view kText = "a: \"é😀\"\r\nb: {c: [1, two]} # note\r\n";
  const Value root = parseYaml(kText);
  EXPECT_EQ(textAt(kText, root["b"].keySpan), "b");
  EXPECT_EQ(textAt(kText, root["b"]["c"].span), "[1, two]");
}

TEST(Spans, OfABlockEndAtItsLastValue) {
  constexpr std::string_view kText = "a:\n  - x\n  - |\n    y\n\n  # trailing\nb: 1\n";
  EXPECT_EQ(textAt(kText, parseYaml(kText)["a"].span), "- x\n  - |\n    y");
}

TEST(Spans, OfJsonCoverEscapesAndNesting) {
  constexpr std::string_view kText = R"({"a\"": "x\\", "b" : [ -1.5e3 , {"c":null} ]})";
  const Value root = parseJson(kText);
  EXPECT_EQ(textAt(kText, root["a\""].span), R"("x\\")");
  EXPECT_EQ(textAt(kText, root["b"].first().span), "-1.5e3");
  EXPECT_EQ(textAt(kText, root["b"].children[1].span), R"({"c":null})");
}

TEST(Anchors, AreSharedOnlyIfSomethingRefersToThem) {
  const Value root = parseYaml("used: &a {x: 1}\nunused: &b {x: 1}\ncopy: *a\nmerged: {<<: *a, y: 2}");
  EXPECT_TRUE(root["used"].shared && root["copy"].shared && root["merged"]["x"].shared);
  EXPECT_FALSE(root["unused"].shared || root["merged"].shared || root["merged"].children[1].shared);
}

TEST(Skipping, LeavesACollectionEmptyUnlessAnAnchorNeedsIt) {
  const SkipFilter skip = [](const Value&, std::string_view key, int) { return key == "big"; };
  for (const char* text : {"big: {a: [1, 2]}\nkept: 1", R"({"big": {"a": [1, 2]}, "kept": 1})"}) {
    const Value root = parseDocument(text, skip);
    EXPECT_EQ(toJson(root), R"({"big":{},"kept":1})");
    EXPECT_GT(root["big"].skippedBytes, 0U);
  }
  EXPECT_EQ(toJson(parseYaml("big: {a: &x 1}\nkept: *x", skip)), R"({"big":{"a":1},"kept":1})");
}

TEST(Depth, IsCountedThroughAliases) {
  const std::string deep = std::string(200, '[') + "X" + std::string(200, ']');
  const auto with = [&](const char* inner) { return std::string(deep).replace(200, 1, inner); };
  EXPECT_NO_THROW(parseYaml("a: &a " + with("1")));
  EXPECT_THROW(parseYaml("a: &a " + with("1") + "\nb: " + with("*a")), SyntaxError);
}

TEST(Splitting, KeepsLinesAndColumns) {
  const std::vector<Chunk> chunks =
      splitDocuments(makeSource("f", "%YAML 1.1\n---\na: 1\n--- # two\n\n---\n{\"b\": \"é\"} {\"c\": 3}\n"));
  ASSERT_EQ(chunks.size(), 3U);
  const Value last = parseChunk(chunks[2]);
  const Location location = chunks[2].locate(last["c"], last);
  EXPECT_EQ(std::pair(location.line, location.column), std::pair(7U, 13U));
  EXPECT_EQ(location.excerpt, "{\"c\": 3}");
}

TEST(Splitting, CutsALargeListIntoItsItems) {
  const std::string padding(limits::kWholeListBytes, 'x');
  for (const std::string& text :
       {"items:\n- a: " + padding + "\n  b:\n  - 1\n# note\n- a: 2\nkind: PodList\n",
        R"({"kind": "PodList", "x": ["items"], "items": [{"a": "]})" + padding + R"("}, {"a": 2}]})"}) {
    const std::vector<Chunk> chunks = splitDocuments(makeSource("f", text), LargeLists::SplitIntoItems);
    ASSERT_EQ(chunks.size(), 2U);
    EXPECT_EQ((*chunks[1].list)["kind"].text, "PodList");
    EXPECT_TRUE(mentions(toJson(parseChunk(chunks[1])), R"({"a":2})"));
  }
}

TEST(Comments, AreNotFoundInsideScalars) {
  constexpr std::string_view kText = "a: '# no' # one\nb: | # two\n  # no\nc: d#no\n# three";
  StringViews found;
  for (const Span comment : commentsIn(kText, parseYaml(kText))) found.push_back(textAt(kText, comment));
  EXPECT_EQ(found, (StringViews{"# one", "# two", "# three"}));
}

TEST(Paths, EscapeTheirSteps) {
  const Path path = Path() / "labels" / "a/b~c" / std::size_t{0};
  EXPECT_EQ(path.pointer(), "/labels/a~1b~0c/0");
  EXPECT_EQ(path.steps(), (Strings{"labels", "a/b~c", "0"}));
  EXPECT_FALSE((Path() / "label").covers(path));
}

TEST(Writing, KeepsStringsThatLookLikeOtherThings) {
  const Value value = Value::listOf(StringViews{"true", "no", "1e3", "0777", "", "a: b", "~", "2030-01-01", "#"});
  EXPECT_TRUE(sameValue(parseYaml(toYaml(value)), value));
  EXPECT_EQ(inQuotes("\xFF\x01\""), R"("\ufffd\u0001\"")");
}

TEST(Text, IsMadePrintable) { EXPECT_EQ(printable("é\x1b[2J\n\xC2\x9B\xFF"), R"(é\x1b[2J\x0a\xc2\x9b\xff)"); }

TEST(Utf8, MeasuresOnlyValidCharacters) {
  EXPECT_EQ(utf8Length("a\x80"), 1U);
  EXPECT_EQ(utf8Length("\u00e9\x80"), 2U);
  EXPECT_EQ(utf8Length("\U0001F680!"), 4U);
  // A stray continuation, one cut short, an overlong form, a surrogate, and one beyond Unicode.
  for (const char* text : {"\x80", "\xE2\x82", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80"})
    EXPECT_EQ(utf8Length(text), 0U);
}

TEST(Utf16, KeepsByteOrderAndSurrogatePairs) {
  const std::string big("\0a\xD8\x3D\xDE\x80", 6);
  const std::string little("a\0\x3D\xD8\x80\xDE", 6);
  EXPECT_EQ(toUtf16("a\U0001F680", std::endian::big), big);
  EXPECT_EQ(toUtf16("a\U0001F680", std::endian::little), little);
  EXPECT_EQ(fromUtf16(big, std::endian::big), "a\U0001F680");
  EXPECT_EQ(fromUtf16(little, std::endian::little), "a\U0001F680");
  for (const std::string& damaged : {big.substr(0, 3), big.substr(0, 4), big.substr(4)})
    EXPECT_EQ(fromUtf16(damaged, std::endian::big), std::nullopt);
}

TEST(Base64, PadsAndReadsBack) {
  EXPECT_EQ(toBase64("pods"), "cG9kcw==");
  EXPECT_EQ(fromBase64("cG9k\ncw=="), "pods");
  EXPECT_EQ(fromBase64("cG9k\r\n cw==\n"), "pods");
  EXPECT_EQ(fromBase64("cG9k!"), std::nullopt);
}

}  // namespace
}  // namespace podberth
