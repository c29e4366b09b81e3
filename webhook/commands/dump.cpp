#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>
#include <set>
#include <thread>

#include "rules/document/parser/parse.h"
#include "rules/document/write.h"
#include "webhook/commands/settings.h"
#include "webhook/kube/api.h"
#include "webhook/support/files.h"

// The image has no kubectl and no shell, so this is what feeds the chart's audit job.
namespace podberth {
namespace {

struct Listing {
  std::string path;
  bool namespaced = true;
  bool optional = false;  // an account that was set up for fewer kinds may lack it
};

std::vector<Listing> builtInListings() {
  return {
      {"/api/v1/nodes", false},
      {"/apis/node.k8s.io/v1/runtimeclasses", false},
      {"/api/v1/pods"},
      {"/api/v1/podtemplates"},
      {"/api/v1/replicationcontrollers"},
      {"/api/v1/limitranges"},
      {"/api/v1/resourcequotas"},
      {"/apis/apps/v1/deployments"},
      {"/apis/apps/v1/replicasets"},
      {"/apis/apps/v1/statefulsets"},
      {"/apis/apps/v1/daemonsets"},
      {"/apis/batch/v1/jobs"},
      {"/apis/batch/v1/cronjobs"},
      {"/apis/policy/v1/poddisruptionbudgets"},
      {"/apis/autoscaling/v2/horizontalpodautoscalers"},
      {"/api/v1/namespaces", false, true},
  };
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

std::set<std::string_view> customKindsOf(std::string_view group, const Policy& policy) {
  std::set<std::string_view> kinds;
  if (!mentions(group, ".") || group == "node.k8s.io" || group == "storage.k8s.io") return kinds;
  const auto note = [&](const auto& row) {
    if (row.apiGroup == group) kinds.insert(row.kind);
  };
  std::ranges::for_each(relatedKinds(), note);
  std::ranges::for_each(policy.sites, note);
  return kinds;
}

// Each kind once, at the first version that serves it. The preferred version comes first.
void addCustomListings(KubeApi& api, const Policy& policy, std::vector<Listing>& listings) {
  const Value groups = getWithRetries(api, "/apis");
  for (const Value& group : groups["groups"].items()) {
    std::set<std::string_view> wanted = customKindsOf(group["name"].text, policy);
    for (const Value& version : group["versions"].items()) {
      if (wanted.empty()) break;
      const std::string path = "/apis/" + version["groupVersion"].text;
      try {
        const Value served = getWithRetries(api, path);
        for (const Value& one : served["resources"].items()) {
          if (!mentions(one["name"].text, "/") && wanted.erase(one["kind"].text) > 0)
            listings.push_back({fmt::format("{}/{}", path, one["name"].text), one["namespaced"].isTrue(), true});
        }
      } catch (const ApiError& error) {
        noteLeftOut(error);
      }
    }
  }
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
  std::vector<Listing> listings = builtInListings();
  addCustomListings(api, loaded.policy, listings);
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
