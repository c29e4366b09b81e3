#include "certs/rotation.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "certs/reconcile.h"

namespace podberth::certs {
namespace {

using std::chrono::days;
using std::chrono::hours;

constexpr Time kStart{days(20'000)};

struct MemoryStore final : Store {
  Material read() override { return stored; }
  bool write(const Material& material) override {
    stored = material;
    return true;
  }
  Published publish(const std::string& bundle) override {
    if (!reachable) throw std::runtime_error("forbidden");
    published = bundle;
    return Published::Everywhere;
  }
  std::vector<Step> run(Time now, Step forced = Step::None) {
    std::vector<Step> steps;
    reconcile(*this, spec, now, forced, [&](Step step) { steps.push_back(step); });
    return steps;
  }

  CertificateSpec spec{
      .hosts = {"hook.ops.svc"}, .authorityLifetime = days(90), .leafLifetime = days(21), .overlap = hours(12)};
  Material stored;
  std::string published;
  bool reachable = true;
};

bool isTrusted(const std::string& certificate, const std::string& bundle, Time now) {
  const Certificate leaf = Certificate::fromPem(certificate).at(0);
  const auto vouches = [&](const Certificate& authority) {
    return authority.isValidAt(now) && leaf.wasSignedBy(authority);
  };
  return leaf.isValidAt(now) && std::ranges::any_of(Certificate::fromPem(bundle), vouches);
}

TEST(Rotation, KeepsTrustForAYearThoughReplicasAndApiServersLag) {
  MemoryStore store;
  ASSERT_EQ(store.run(kStart), std::vector{Step::Bootstrap});
  std::ptrdiff_t changesOfAuthority = 0;
  for (Time now = kStart; now < kStart + days(365); now += hours(12)) {
    const Material before = store.stored;
    changesOfAuthority += std::ranges::count(store.run(now), Step::DropOldAuthorities);
    ASSERT_TRUE(isTrusted(before.certificate, store.published, now));
    ASSERT_TRUE(isTrusted(store.stored.certificate, before.bundle, now));
  }
  EXPECT_EQ(changesOfAuthority, 6);
}

TEST(Rotation, KeepsTheOldLeafUntilTheNewBundleIsOut) {
  MemoryStore store;
  store.run(kStart);
  store.reachable = false;
  EXPECT_EQ(store.run(kStart, Step::AddAuthority), std::vector{Step::AddAuthority});
  EXPECT_TRUE(store.run(kStart + days(3)).empty());
  store.reachable = true;
  EXPECT_TRUE(store.run(kStart + days(4)).empty());
  EXPECT_EQ(store.run(kStart + days(5)), std::vector{Step::IssueLeaf});
}

TEST(Rotation, MendsDamageWithTheLeastChange) {
  MemoryStore store;
  store.run(kStart);
  const auto stepAfter = [&](std::string Material::* part) {
    Material damaged = store.stored;
    damaged.*part = "nonsense";
    return nextStep(damaged, store.spec, kStart);
  };
  EXPECT_EQ(stepAfter(&Material::key), Step::IssueLeaf);
  EXPECT_EQ(stepAfter(&Material::authorityKey), Step::AddAuthority);
  EXPECT_EQ(stepAfter(&Material::bundle), Step::Bootstrap);
  EXPECT_EQ(nextStep(store.stored, store.spec, kStart + days(100)), Step::Bootstrap);
  store.spec.hosts.emplace_back("renamed.ops.svc");
  EXPECT_EQ(nextStep(store.stored, store.spec, kStart), Step::IssueLeaf);
}

}  // namespace
}  // namespace podberth::certs
