#pragma once

#include <string>

#include "certs/reconcile.h"

namespace podberth::certs {

// Keeps ca.crt, ca.key, tls.crt and tls.key in a folder, which stays locked until the store is destroyed. The user
// hands ca.crt to clients, so Material::settledSince is the time of the last write.
class FolderStore final : public Store {
 public:
  explicit FolderStore(std::string folder);
  ~FolderStore() override;
  FolderStore(const FolderStore&) = delete;
  FolderStore& operator=(const FolderStore&) = delete;

  Material read() override;
  bool write(const Material& material) override;
  Published publish(const std::string& /*bundle*/) override { return Published::Everywhere; }

 private:
  std::string readOne(const char* name) const;
  void writeOne(const char* name, const std::string& text, bool secret) const;

  std::string folder_;
  int lock_;
};

}  // namespace podberth::certs
