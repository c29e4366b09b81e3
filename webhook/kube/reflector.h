#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include "webhook/kube/api.h"

namespace podberth {

// Lists and then watches the objects of one kind on a thread of its own, like client-go's Reflector.
class Reflector {
 public:
  // Called from that thread.
  class Sink {
   public:
    virtual ~Sink() = default;
    // The objects of a list come between these two, and replace all earlier ones at the end.
    virtual void beginList() = 0;
    virtual void endList() = 0;
    virtual void put(const Value& object) = 0;
    virtual void remove(const Value& object) = 0;
    // `failure` is empty while the objects are known to be current.
    virtual void setFailure(const std::string& failure) = 0;
  };

  // Throws InputError for an unusable kubeconfig. The sink must outlive it.
  Reflector(const std::string& kubeconfig, std::string path, Sink& sink);
  ~Reflector();
  Reflector(const Reflector&) = delete;
  Reflector& operator=(const Reflector&) = delete;

 private:
  void run();
  void list();
  void watch();
  void take(const Value& event);

  KubeApi api_;
  std::string path_;
  Sink* sink_;
  std::string version_;  // from which to watch; empty when a list is due
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> stopped_ = false;
  std::thread thread_;
};

}  // namespace podberth
