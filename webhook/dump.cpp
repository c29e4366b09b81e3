#include <fmt/format.h>
#include <sys/stat.h>

#include <array>
#include <cctype>
#include <fstream>

#include "rules/document/write.h"
#include "webhook/kube/api.h"
#include "webhook/settings.h"

// The image has no kubectl and no shell, so this is what feeds the chart's audit job.
namespace podberth {
namespace {

struct Listing {
  const char* path;
  bool namespaced = true;
};

constexpr auto kListings = std::to_array<Listing>({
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
});

std::string queryValue(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    encoded += std::isalnum(byte) != 0 ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

}  // namespace

int dumpCluster(const DumpSettings& settings) {
  KubeApi api(settings.kubeconfig);
  Strings exclusions;
  for (const std::string& name : settings.withoutNamespaces) exclusions.push_back("metadata.namespace!=" + name);
  ::umask(S_IRWXG | S_IRWXO);  // pod specs can hold credentials
  std::ofstream out(settings.file);
  for (const Listing& listing : kListings) {
    const std::string query = fmt::format("{}?limit=250&fieldSelector={}", listing.path,
                                          listing.namespaced ? queryValue(join(exclusions, ",")) : "");
    std::string next;
    for (bool more = true; more && out; more = !next.empty()) {
      const KubeApi::Answer page = api.call("GET", query + "&continue=" + queryValue(next));
      if (page.status != 200) throw std::runtime_error(fmt::format("the cluster does not serve {}", listing.path));
      out << toJson(page.body) << '\n';
      next = page.body["metadata"]["continue"].text;
    }
  }
  if (!out.flush()) throw InputError(Location::ofFile(settings.file), "cannot write the file");
  return 0;
}

}  // namespace podberth
