#include "lint/render/chart_store.h"

#include "lint/io/complaint.h"
#include "lint/io/scratch.h"
#include "lint/render/tools.h"
#include "lint/source/chart_folder.h"

namespace podberth {

namespace {

bool isExact(const std::string& version) {
  static const Pattern kExact(R"(v?\d+\.\d+\.\d+([-+_][\w.+-]*)?|sha256:\w+)");
  return kExact.matches(version);
}

// "podinfo-6.5.0", as an archive is named.
std::string versionedName(const RemoteChart& chart) {
  return (chart.name.empty() ? chart.repository.substr(chart.repository.rfind('/') + 1) : chart.name) + "-" +
         chart.version;
}

Strings pullCommand(const RemoteChart& chart, const fs::path& destination) {
  static const Pattern kLoopback(R"(oci://(localhost|127\.[\d.]+)(:\d+)?(/.*)?)");
  const bool isOci = chart.repository.starts_with("oci://");
  const bool byDigest = chart.version.starts_with("sha256:");
  Strings command{"helm", "pull", "--destination=" + destination.string()};
  if (!chart.version.empty() && !byDigest) command.push_back("--version=" + chart.version);
  if (isOci && (chart.plainHttp || kLoopback.matches(chart.repository))) command.emplace_back("--plain-http");
  if (!isOci) command.push_back("--repo=" + chart.repository);
  command.emplace_back("--");
  command.push_back(isOci ? chart.repository + (chart.name.empty() || chart.repository.ends_with('/') ? "" : "/") +
                                chart.name + (byDigest ? "@" + chart.version : "")
                          : chart.name);
  return command;
}

void download(const RemoteChart& chart, const fs::path& archive) {
  const Scratch scratch(archive.parent_path());
  const auto result = runProgram(pullCommand(chart, scratch.path()), {.patience = std::chrono::seconds(120)});
  const Strings names = namesIn(scratch.path());
  if (!result) throw InputError({}, "helm is not on PATH");
  if (!result->succeeded || names.size() != 1)
    throw InputError({}, result->wasStopped ? result->errors : complaintOf(result->errors, {}, chart.text()));
  fs::rename(scratch.path() / names.front(), archive);
}

}  // namespace

std::string RemoteChart::text() const {
  const std::size_t host = repository.find("://") + 3;
  const std::size_t at = repository.substr(0, repository.find('/', host)).rfind('@');
  const std::string url =
      at == std::string::npos || at < host ? repository : repository.substr(0, host) + repository.substr(at + 1);
  return url + (name.empty() || url.ends_with('/') ? "" : "/") + name + (version.empty() ? "" : " " + version);
}

ChartStore::ChartStore(const Strings& vendored, const InputOptions& options)
    : paths_(vendored), mayFetch_(options.fetchCharts) {}

std::optional<std::string> ChartStore::vendored(const RemoteChart& chart) const {
  std::call_once(indexed_, [this] {
    for (const std::string& path : paths_) {
      const Value own = isFolder(path) ? readChartFile(path) : Value();
      // A wrapper often takes the name and the version of the chart that it wraps.
      const auto isNamesake = [&](const Value& dependency) { return dependency["name"].text == own["name"].text; };
      if (std::ranges::any_of(own["dependencies"].items(), isNamesake)) continue;
      byVersion_.emplace(own.isMap() ? own["name"].text + "-" + own["version"].text : fs::path(path).stem().string(),
                         path);
    }
  });
  const auto found = byVersion_.find(versionedName(chart));
  return found != byVersion_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<std::string> ChartStore::find(const RemoteChart& chart) {
  // Any other scheme would have helm run a plugin.
  static const Pattern kRepository("(https?|oci)://.+");
  static const Pattern kName(R"(([\w][\w.-]*(/[\w][\w.-]*)*)?)");
  if (auto own = vendored(chart)) return own;
  const auto folder = cacheFolder("charts");
  if (!folder || !kRepository.matches(chart.repository) || !kName.matches(chart.name)) return std::nullopt;
  Fingerprint key;
  for (const std::string* part : {&chart.repository, &chart.name, &chart.version}) key.add(*part);
  const fs::path archive = *folder / (key.text() + ".tgz");
  const fs::path helmsOwn = folder->parent_path().parent_path() / "helm/repository" / (versionedName(chart) + ".tgz");
  if (isExact(chart.version) && !isFile(archive) && isFile(helmsOwn)) return helmsOwn.string();
  // A range is resolved again, once in each run that may download.
  if (mayFetch_ && (!isExact(chart.version) || !isFile(archive))) {
    Download* own = nullptr;
    {
      const std::scoped_lock lock(mutex_);
      own = &downloads_[key.text()];
    }
    std::call_once(own->done, [&] {
      try {
        download(chart, archive);
      } catch (const InputError& fault) {
        own->fault = fault;
      }
    });
    if (own->fault && !isFile(archive)) throw InputError(*own->fault);
  }
  return isFile(archive) ? std::optional(archive.string()) : std::nullopt;
}

}  // namespace podberth
