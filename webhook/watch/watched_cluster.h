#pragma once

#include <memory>
#include <shared_mutex>
#include <string>
#include <vector>
#include "webhook/kube/reflector.h"
#include "webhook/support/log.h"
#include "webhook/watch/snapshot.h"

namespace podberth {

// The objects of the cluster that rules read, kept current by a watch on each kind.
class WatchedCluster {
 public:
  struct State {
    std::string_view kind;
    bool known;
  };

  // Throws InputError for an unusable kubeconfig.
  WatchedCluster(const std::string& kubeconfig, Log& log);
  ~WatchedCluster();
  WatchedCluster(const WatchedCluster&) = delete;
  WatchedCluster& operator=(const WatchedCluster&) = delete;

  // It takes a lock for a moment, and never calls the API server.
  WatchSnapshot snapshot(const std::string& inNamespace) const;
  std::vector<State> states() const;
  // Whether each kind has been listed, or has failed.
  bool hasTriedAll() const;

 private:
  class Store;
  class NodeStore;
  class ObjectStore;

  mutable std::shared_mutex mutex_;  // guards what the stores have published
  std::vector<std::unique_ptr<Store>> stores_;
  std::vector<std::unique_ptr<Reflector>> reflectors_;
};

}  // namespace podberth
