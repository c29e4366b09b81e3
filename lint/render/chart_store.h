#pragma once

#include <map>
#include <mutex>

#include "lint/source/options.h"

namespace podberth {

struct RemoteChart {
  std::string repository;  // http://, https:// or oci://
  std::string name;        // empty if the repository's URL ends in it
  std::string version;     // or a range, or empty for the latest
  bool plainHttp = false;

  // Without any password that the URL holds.
  std::string text() const;
};

// Finds charts that are named by repository and version: vendored, cached or, with --fetch-charts, downloaded.
class ChartStore {
 public:
  // `vendored` are the chart folders and archives that were met in the repository.
  ChartStore(const Strings& vendored, const InputOptions& options);

  // A vendored folder or archive, if there is one of just that version.
  std::optional<std::string> vendored(const RemoteChart& chart) const;
  // Else empty. Throws InputError if a download fails. Safe to call from several threads.
  std::optional<std::string> find(const RemoteChart& chart);

 private:
  struct Download {
    std::once_flag done;
    std::optional<InputError> fault;
  };

  const Strings& paths_;
  bool mayFetch_;
  mutable std::once_flag indexed_;
  mutable std::map<std::string, std::string> byVersion_;
  std::mutex mutex_;
  std::map<std::string, Download> downloads_;
};

}  // namespace podberth
