#include "lint/io/complaint.h"

#include <re2/re2.h>

#include <cctype>
#include <set>

#include "lint/io/files.h"
#include "lint/io/paths.h"

namespace podberth {
namespace {

constexpr std::string_view kToolsWords = R"(
a above absolute access accumulating accumulation add additional after alias all allowed already an anchor and annotation
any api apply apps are argument arguments array as assertion at authority authorization bad base batch be because before
behavior below between block bool boolean bounds build builtin but by call called calling can cannot certificate
character chart charts check column command configmap configured conflict connect connection contain context convert
converting could couldn cronjob cycle daemonset data decode decoding defined denied dependencies dependency deployment
depth detected dial did directory do doc document does doesn don download duplicate during empty enable end entry env eof
err error errors evalsymlink evaluate evaluating exceeded execute executing execution exist exists expected external fail
failed failure fetch field file files find flag float flow following for forbidden format found frames from function
generator generators get git given go got has have helm host http https id illegal import in include incompatible
incorrect index indicator installation int integer interface into invalid is it its job json key keys kind kubernetes
kustomization kustomize kv label len level library line list literal load loading local locally lookup lstat main
malformed malformedyamlerror many map mapping marshal match matches matching max may meet merge merging metadata missing
more multiple must name namespace native nil no node nons not null number object of on one only open operation operator
or out output pairs parse parsing patch path paths permission permitted plugin pod pointer properties property quoted
range reached read recursed reference referenced refused registered remove render rendering replace repo repository
request required requires resolve resource resources response root run runtime s scalar scanning schema secret security
seq sequence service set should socket source sources specifications specify stack start statefulset static status str
stream string struct such syntax t tab tag target tcp template than that the this timeout to token too top tpl trouble
type unable unauthorized unclosed undefined unexpected unique unknown unmarshal unmarshaling unsupported untyped url use
v1 valid validate validation value values variable version want was when which while with within without wrong yaml
)";

class Vocabulary {
 public:
  void learn(std::string_view text) {
    forEachWord(text, [this](std::string word) { words_.insert(std::move(word)); });
  }

  void learnFrom(const std::string& file) {
    static const RE2 kHarmless(
        R"re((?m)(^[ \t-]*kubeVersion:.*|^[ \t-]*[A-Za-z]+:(?:\s|$)|\.(?:Values|Release|Chart)[\w.]*|)re"
        R"re((?:required|fail|include|template|define)\s+(?:\(printf\s+)?"[^"\n]*"|)re"
        R"re([\w./-]+\.(?:ya?ml|json|jsonnet|libsonnet|tpl|env)\b|\.\./[\w./-]+))re");
    learn(file);
    try {
      const SourcePtr source = readFile(file);
      re2::StringPiece rest(source->text.data(), source->text.size());
      for (std::string found; RE2::FindAndConsume(&rest, kHarmless, &found);) learn(found);
    } catch (const InputError&) {
      return;  // a folder, or no text
    }
  }

  bool knows(std::string_view token) const {
    bool isKnown = true;
    bool hasWords = false;
    forEachWord(token, [&](const std::string& word) {
      isKnown = isKnown && words_.contains(word);
      hasWords = true;
    });
    return isKnown && (hasWords || token.size() <= 2);
  }

 private:
  template <class Use>
  static void forEachWord(std::string_view text, Use use) {
    const auto isLetter = [](unsigned char c) { return std::isalnum(c) != 0 || c >= 0x80; };
    for (const auto* at = text.begin(); (at = std::find_if(at, text.end(), isLetter)) != text.end();) {
      const auto* end = std::find_if_not(at, text.end(), isLetter);
      use(lowercase({at, end}));
      at = end;
    }
  }

  std::set<std::string> words_;
};

}  // namespace

std::string complaintOf(std::string_view errors, const Strings& files, std::string_view harmless) {
  constexpr std::size_t kLongest = 600;
  // A token, then any line and column, then what parts it from the next.
  static const RE2 kToken(
      R"re((line \d+|[^\s'"`()\[\]{}<>,;:]*)((?::\d+(?::\d+(?:-\d+)?)?\b)?[\s'"`()\[\]{}<>,;:]*))re");
  static const RE2 kSpace(R"(\s+)");
  static const RE2 kGaps(R"(\.\.\.( \.\.\.)+)");
  Vocabulary vocabulary;
  vocabulary.learn(kToolsWords);
  vocabulary.learn(harmless);
  for (const std::string& file : files) vocabulary.learnFrom(file);

  std::string text(prefix(trim(errors.substr(0, errors.find("\n\nUse --debug"))), 8 * kLongest));
  RE2::GlobalReplace(&text, RE2::QuoteMeta(identityOf(".")) + R"(/\b)", "");
  RE2::GlobalReplace(&text, kSpace, " ");
  std::string shown;
  std::string token;
  std::string after;
  for (re2::StringPiece rest(text); !rest.empty() && RE2::Consume(&rest, kToken, &token, &after);) {
    if (token.starts_with("line ") || vocabulary.knows(token)) {
      shown += token + after;
    } else {
      std::erase_if(after, [](unsigned char c) { return std::isdigit(c) != 0; });
      shown += "..." + after;
    }
  }
  RE2::GlobalReplace(&shown, kGaps, "...");
  return std::string(prefix(shown, kLongest));
}

}  // namespace podberth
