#include "webhook/admission/decision.h"

#include <array>

#include "rules/checks/catalog.h"
#include "rules/document/write.h"
#include "rules/engine/change.h"
#include "rules/engine/consequences.h"
#include "rules/engine/identity.h"
#include "rules/engine/mend.h"
#include "rules/engine/survey.h"

namespace podberth {
namespace {

// A static pod runs whatever happens to its mirror, and the kubelet replaces a mirror that differs.
bool isMirror(const Review& review) {
  return review.kind == "Pod" && review.object["metadata"]["annotations"].has("kubernetes.io/config.mirror") &&
         !review.object["spec"]["nodeName"].text.empty();
}

ReadContext readContextOf(const Review& review) {
  return {.apiVersion = review.apiVersion,
          .kind = review.kind,
          .inNamespace = review.inNamespace,
          .stored = review.operation != "CREATE",
          .rendered = true};
}

std::optional<Mended> mutated(const Value& object, const ReadContext& reading, const Grounds& grounds,
                              Waivers& waivers) {
  Evaluation alone(std::make_shared<const ClusterFacts>(), grounds.policy, grounds.fleet);
  return mend(object, alone, catalog(), waivers, {.asAdmission = true, .reading = reading});
}

bool claimsDaemonSet(const Value& object) {
  return std::ranges::any_of(object["metadata"]["ownerReferences"].items(),
                             [](const Value& owner) { return owner["kind"].text == "DaemonSet"; });
}

// Exemptions and waivers can come through an owner. Losing it must not make a violation new, or a delete that orphans
// its pods would hang.
Value withOwnersOf(const Value& current, Value old) {
  Value* metadata = old.find("metadata");
  if (metadata != nullptr && metadata->isMap())
    metadata->set("ownerReferences", current["metadata"]["ownerReferences"]);
  return old;
}

// A finding as one line, since a warning is no more.
std::string textOf(const Finding& finding) {
  std::string text = finding.message();
  for (const Detail& detail : finding.details)
    text.append("; ").append(detail.named.empty() ? "" : detail.subjects() + ": ").append(detail.text);
  return finding.help.empty() ? text : text + "; " + finding.help;
}

// The findings on one version of the object, with what they point into.
struct Judged {
  std::optional<Mended> mended;
  ObjectTree tree;
  Findings findings;

  Judged(const Value& object, const Review& review, const Grounds& grounds, Mode mode, const std::string& today) {
    ReadContext reading = readContextOf(review);
    // Anyone can write an owner reference, and a DaemonSet's pods are exempt from several rules.
    reading.mayBeDaemon = review.fromControlPlane;
    Waivers waivers(grounds.policy, today);
    // Audit mode mutates nothing, so it imagines the mutation of Pods too; its record then shows what enforce would do.
    const bool mutatedLater = review.kind != "Pod" || (mode == Mode::Audit && review.operation == "CREATE");
    if (mutatedLater) mended = mutated(object, reading, grounds, waivers);
    tree = readObject(mended ? mended->object : object, grounds.policy, reading);
    checkTree(tree, grounds.policy, catalog(), findings);
    Survey survey(grounds.policy, catalog(), std::move(findings));
    Evaluation evaluation(std::make_shared<const ClusterFacts>(Objects{tree.object.get()}), grounds.policy,
                          grounds.fleet);
    survey.checkObjects(evaluation);
    findings = survey.takeFindings();
    waivers.apply(findings);
    dropConsequences(findings);
  }

  // Values and positions may change without making a violation new.
  bool has(const Finding& other) const {
    return std::ranges::find(findings, violationOf(other), violationOf) != findings.end();
  }
};

}  // namespace

std::string_view nameOf(Mode mode) { return std::array{"audit", "warn", "enforce"}.at(static_cast<std::size_t>(mode)); }

std::string_view nameOf(Decision::Outcome outcome) {
  return std::array{"allowed", "patched", "warned", "denied", "audited"}.at(static_cast<std::size_t>(outcome));
}

StringViews Decision::rules() const {
  StringViews ids;
  for (const Remark& remark : remarks) addUnique(ids, remark.rule);
  return ids;
}

Decision mutate(const Review& review, const Grounds& grounds, Mode mode, const std::string& today) {
  Decision decision;
  if (review.kind != "Pod" || review.operation != "CREATE" || !review.subResource.empty() || isMirror(review))
    return decision;
  Waivers waivers(grounds.policy, today);
  const std::optional<Mended> mended = mutated(review.object, readContextOf(review), grounds, waivers);
  if (!mended) return decision;
  for (const std::string_view rule : mended->rules) addUnique(decision.fixes, rule);
  decision.outcome = mode == Mode::Audit ? Decision::Outcome::Audited : Decision::Outcome::Patched;
  if (mode != Mode::Audit) decision.patch = toJson(toJsonPatch(changesBetween(review.object, mended->object)));
  return decision;
}

Decision validate(const Review& review, const Grounds& grounds, Mode mode, const std::string& today) {
  Decision decision;
  const bool updating = review.operation == "UPDATE";
  if ((!updating && review.operation != "CREATE") || !review.subResource.empty() || isMirror(review)) return decision;
  // Refusing to remove a finalizer would leave the object there for ever.
  if (updating && !review.object["metadata"]["deletionTimestamp"].isNull()) return decision;

  const Judged now(review.object, review, grounds, mode, today);
  // The claim is not believed, but it is most likely true, so only what this update adds is worth a word.
  const bool onlyWhatIsNew = updating && !review.fromControlPlane && claimsDaemonSet(review.object);
  Value old;
  std::optional<Judged> before;
  for (const Finding& finding : now.findings) {
    const bool error = finding.severity == Severity::Error;
    if (error && updating && review.oldObject.isMap() && !before) {
      old = withOwnersOf(review.object, review.oldObject);
      before.emplace(old, review, grounds, mode, today);
    }
    const bool denies = error && !(before && before->has(finding));
    if (onlyWhatIsNew && !denies) continue;
    const bool podsDenied =
        error && !denies && mode == Mode::Enforce && review.kind != "Pod" && finding.workload != nullptr;
    decision.remarks.push_back({finding.rule->id, finding.severity,
                                (podsDenied ? "its new pods will be denied: " : "") + textOf(finding), denies});
  }
  std::ranges::stable_sort(decision.remarks, std::greater(),
                           [](const Remark& remark) { return std::pair(remark.denies, remark.severity); });
  if (decision.remarks.empty() || decision.remarks.front().severity < Severity::Warning) return decision;
  decision.outcome = mode == Mode::Audit ? Decision::Outcome::Audited : Decision::Outcome::Warned;
  if (mode == Mode::Enforce && decision.remarks.front().denies) decision.outcome = Decision::Outcome::Denied;
  return decision;
}

}  // namespace podberth
