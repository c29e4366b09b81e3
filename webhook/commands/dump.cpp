#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>
#include <thread>

#include "rules/document/parser/parse.h"
#include "rules/document/write.h"
#include "rules/model/reader/read_object.h"
#include "webhook/commands/settings.h"
#include "webhook/kube/api.h"
#include "webhook/support/files.h"

// The image has no kubectl and no shell, so this is what feeds the chart's audit job.
namespace podberth {
namespace {

struct Listing {
  std::string path;
  bool namespaced = true;
  bool optional = false;
};

// An account may lack the right to list these, and the dump goes on without them.
bool isOptional(std::string_view group, std::string_view kind = {}) {
  return (mentions(group, ".") && group != "node.k8s.io") || kind == "Namespace" ||
         kind.starts_with("PersistentVolume");
}

// Waits and asks again while the API server says that it is busy.
Value getWithRetries(KubeApi& api, const std::string& path) {
  constexpr int kMostTries = 10;
  for (int tries = 1;; ++tries) {
    try {
      return parseJson(api.fetch(path));
    } catch (const ApiError& error) {
      if (tries == kMostTries || (error.status != 429 && error.retryAfter.count() == 0)) throw;
      std::this_thread::sleep_for(std::max(error.retryAfter, std::chrono::seconds(1)));
    }
  }
}

void noteLeftOut(const ApiError& error) {
  fmt::print(stderr, "podberth-webhook: left out of the dump: {}\n", printable(error.what()));
}

// Each kind once, at the first version that serves it. The API server names the preferred version first.
std::vector<Listing> discover(KubeApi& api, GroupKinds wanted) {
  std::vector<Listing> listings;
  const auto addFrom = [&](std::string_view group, const std::string& path) {
    if (std::ranges::none_of(wanted, [&](const auto& one) { return one.first == group; })) return;
    try {
      const Value served = getWithRetries(api, path);
      for (const Value& one : served["resources"].items()) {
        const std::string& kind = one["kind"].text;
        if (!mentions(one["name"].text, "/") && wanted.erase({group, kind}) > 0)
          listings.push_back({path + "/" + one["name"].text, one["namespaced"].isTrue(), isOptional(group, kind)});
      }
    } catch (const ApiError& error) {
      if (!isOptional(group)) throw;
      noteLeftOut(error);
    }
  };
  addFrom("", "/api/v1");
  const Value groups = getWithRetries(api, "/apis");
  for (const Value& group : groups["groups"].items()) {
    for (const Value& version : group["versions"].items())
      addFrom(group["name"].text, "/apis/" + version["groupVersion"].text);
  }
  return listings;
}

void writeListing(KubeApi& api, const std::string& query, std::ofstream& out) {
  std::string next;
  for (bool more = true; more && out; more = !next.empty()) {
    const Value page = getWithRetries(api, query + "&continue=" + queryValue(next));
    out << toJson(page) << '\n';
    next = page["metadata"]["continue"].text;
  }
}

}  // namespace

int dumpCluster(const DumpSettings& settings) {
  const LoadedPolicy loaded =
      loadPolicy(settings.policy, [](const std::string& path) { return makeSource(path, readWholeFile(path)); });
  KubeApi api(settings.kubeconfig);
  const std::vector<Listing> listings = discover(api, kindsToList(loaded.policy));
  Strings exclusions;
  for (const std::string& name : settings.withoutNamespaces) exclusions.push_back("metadata.namespace!=" + name);
  ::umask(S_IRWXG | S_IRWXO);  // pod specs can hold credentials
  std::ofstream out(settings.file);
  for (const Listing& listing : listings) {
    try {
      writeListing(api,
                   fmt::format("{}?limit=250&fieldSelector={}", listing.path,
                               listing.namespaced ? queryValue(join(exclusions, ",")) : ""),
                   out);
    } catch (const ApiError& error) {
      if (!listing.optional || error.status != 403) throw;
      noteLeftOut(error);
    }
  }
  if (!out.flush()) throw InputError(Location::ofFile(settings.file), "cannot write the file");
  return 0;
}

}  // namespace podberth
