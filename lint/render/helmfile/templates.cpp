#include "lint/render/helmfile/templates.h"

#include <fmt/format.h>

#include <cctype>
#include <unordered_map>

#include "lint/io/cache.h"
#include "lint/io/complaint.h"
#include "lint/io/process.h"
#include "lint/io/scratch.h"
#include "rules/document/encoding.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

constexpr char kWordMark = '\1';

// Runs of letters and digits, and of all else, in turn.
StringViews runsOf(std::string_view text) {
  const auto isLetter = [](unsigned char c) { return std::isalnum(c) != 0 || c >= 0x80; };
  StringViews runs;
  while (!text.empty()) {
    const auto isAlike = [&](char c) {
      return isLetter(static_cast<unsigned char>(c)) == isLetter(static_cast<unsigned char>(text.front()));
    };
    runs.emplace_back(text.begin(), std::ranges::find_if_not(text, isAlike));
    text.remove_prefix(runs.back().size());
  }
  return runs;
}

// Values may hold passwords. So the cache holds no word of the output, but only where it stands in the input.
class TemplateCache {
 public:
  explicit TemplateCache(const HelmfileTemplate& one) : input_(one.pure.text + " " + toJson(one.context)) {
    key_.addProgram("helmfile");
    key_.add(input_);
  }

  std::optional<std::string> find() const {
    const auto kept = cachedRender(key_);
    if (!kept) return std::nullopt;
    const StringViews words = wordsOfInput();
    std::string text;
    bool isWord = false;
    for (const std::string_view part : split(*kept, kWordMark)) {
      const auto number = isWord ? static_cast<std::size_t>(parseInteger(part).value_or(-1)) : 0;
      if (isWord && number >= words.size()) return std::nullopt;
      text += isWord ? words[number] : part;
      isWord = !isWord;
    }
    return text;
  }

  void keep(std::string_view text) const {
    constexpr std::size_t kLongestComputed = 8;
    std::unordered_map<std::string_view, std::size_t> numbers;
    const StringViews words = wordsOfInput();
    for (std::size_t i = 0; i < words.size(); ++i) numbers.emplace(words[i], i);
    std::string kept;
    for (const std::string_view run : runsOf(text)) {
      const auto known = numbers.find(run);
      const bool isComputed = run.size() > kLongestComputed && std::isalnum(static_cast<unsigned char>(run[0])) != 0;
      if (contains(run, kWordMark) || (known == numbers.end() && isComputed)) return;
      kept += known == numbers.end() ? std::string(run) : fmt::format("{0}{1}{0}", kWordMark, known->second);
    }
    keepRender(key_, kept);
  }

  std::optional<std::string> findFailure() const { return cachedRender(failureKey()); }
  void keepFailure(std::string_view complaint) const { keepRender(failureKey(), complaint); }

 private:
  StringViews wordsOfInput() const {
    StringViews words = runsOf(input_);
    // After an escape such as \n, a word starts one letter later.
    for (std::size_t i = 1, count = words.size(); i < count; ++i) {
      if (words[i - 1].ends_with('\\')) words.push_back(words[i].substr(1));
    }
    return words;
  }

  Fingerprint failureKey() const {
    Fingerprint key = key_;
    key.add("failure");
    return key;
  }

  std::string input_;
  Fingerprint key_;
};

Gap failureOf(const HelmfileTemplate& one, const std::string& why) {
  return {fmt::format("needs {}, which helmfile cannot render, so it is read as plain YAML: {}", one.file, why),
          "correct it, or run `helmfile template | podberth lint -`", Path(), true};
}

std::string nameOfTemplate(std::size_t number) { return fmt::format("template-{}.yaml.gotmpl", number); }

// Each template is a values file of one release. Base64 keeps helmfile from reading anything into text or output.
std::optional<ProcessResult> runHelmfile(const std::vector<HelmfileTemplate*>& templates) {
  const Scratch scratch;
  Value files = Value::list();
  for (const HelmfileTemplate* one : templates) {
    scratch.write(files.append(nameOfTemplate(files.children.size())).text,
                  fmt::format(R"(output: x{{{{ tpl (b64dec "{}") (b64dec "{}" | fromYaml) | b64enc }}}})",
                              toBase64(one->pure.text), toBase64(toJson(one->context))));
  }
  const Value release = Value::map({{"name", "values"}, {"chart", "none/none"}, {"values", files}});
  const std::string state = scratch.write("helmfile.yaml", toYaml(Value::map({{"releases", Value::list({release})}})));
  return runProgram({"helmfile", "--file", state, "--quiet", "--no-color", "build", "--embed-values"},
                    {.isLimited = true,
                     .isOffline = true,
                     .variables = {"HELMFILE_DISABLE_INSECURE_FEATURES=true", "HELMFILE_UPGRADE_NOTICE_DISABLED=true",
                                   "HELMFILE_CACHE_HOME=" + scratch.path().string()},
                     .inheritsVariables = false});
}

void takeOutputs(const std::string& built, const std::vector<HelmfileTemplate*>& templates) {
  Value state = Value::map();
  for (const Chunk& chunk : splitDocuments(makeSource("helmfile build", built))) mergeInto(state, parseChunk(chunk));
  const std::span<const Value> outputs = state["releases"].first()["values"].items();
  for (std::size_t i = 0; i < templates.size(); ++i) {
    const std::string_view encoded = i < outputs.size() ? outputs[i]["output"].text : std::string_view();
    auto output = encoded.empty() ? std::nullopt : fromBase64(encoded.substr(1));
    if (!output) {
      templates[i]->gap = failureOf(*templates[i], "it gave no values");
      continue;
    }
    TemplateCache(*templates[i]).keep(*output);
    templates[i]->output = std::move(*output);
  }
}

// helmfile stops at the first that fails. Returns whether it said which, and that is now left out.
bool dropFailed(const std::string& errors, std::vector<HelmfileTemplate*>& templates) {
  constexpr std::string_view kInner = "stringTemplate:";
  for (std::size_t i = 0; i < templates.size(); ++i) {
    if (!mentions(errors, nameOfTemplate(i))) continue;
    const std::size_t cause = errors.rfind(kInner);
    const std::string why =
        complaintOf(cause == std::string::npos ? errors : "line " + errors.substr(cause + kInner.size()),
                    {templates[i]->file}, "stringTemplate StateValues Environment");
    TemplateCache(*templates[i]).keepFailure(why);
    templates[i]->gap = failureOf(*templates[i], why);
    templates.erase(templates.begin() + static_cast<std::ptrdiff_t>(i));
    return true;
  }
  return false;
}

}  // namespace

void runTemplates(std::span<HelmfileTemplate> templates) {
  constexpr int kMostFailures = 10;
  std::vector<HelmfileTemplate*> waiting;
  for (HelmfileTemplate& one : templates) {
    const TemplateCache cache(one);
    if (auto known = mentions(one.pure.text, "{{") ? cache.find() : one.pure.text) {
      one.output = std::move(*known);
    } else if (const auto why = cache.findFailure()) {
      one.gap = failureOf(one, *why);
    } else {
      waiting.push_back(&one);
    }
  }
  for (int failures = 0; !waiting.empty(); ++failures) {
    const auto result = runHelmfile(waiting);
    if (result && result->succeeded) {
      takeOutputs(result->output, std::exchange(waiting, {}));
    } else if (!result) {
      for (HelmfileTemplate* one : std::exchange(waiting, {}))
        one->gap = {fmt::format("needs {}, which is read as plain YAML, since helmfile is not on PATH", one->file),
                    "install helmfile", Path()};
    } else if (failures == kMostFailures || !dropFailed(result->errors, waiting)) {
      std::string why = fmt::format("it stopped after the limit of {} others that failed", kMostFailures);
      if (failures < kMostFailures)
        why = result->wasStopped ? result->errors : complaintOf(result->errors, {}, "helmfile exec executable");
      for (HelmfileTemplate* one : std::exchange(waiting, {})) one->gap = failureOf(*one, why);
    }
  }
}

}  // namespace podberth
