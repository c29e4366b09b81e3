#include "rules/incidents/pod_security.h"

#include <array>

namespace podberth::incidents {
namespace {

constexpr auto kBaselineCapabilities =
    std::to_array<std::string_view>({"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD",
                                     "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"});
constexpr auto kRestrictedVolumeKeys =
    std::to_array<std::string_view>({"name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image",
                                     "persistentVolumeClaim", "projected", "secret", "hostPath"});

std::vector<const Value*> containersIn(const Value& spec) {
  std::vector<const Value*> all;
  for (const std::string_view list : {"initContainers", "containers"}) {
    for (const Value& container : spec[list].items()) all.push_back(&container);
  }
  return all;
}

// A container's own, or else the pod's.
const Value& securitySetting(const Value& container, const Value& spec, std::string_view name) {
  const Value& own = container["securityContext"][name];
  return own.isNull() ? spec["securityContext"][name] : own;
}

}  // namespace

Strings baselineFaults(const Value& spec) {
  Strings faults;
  const auto check = [&](bool breaks, std::string_view fault) {
    if (breaks && !contains(faults, fault)) faults.emplace_back(fault);
  };
  check(spec["hostNetwork"].isTrue(), "hostNetwork is true");
  check(spec["hostPID"].isTrue(), "hostPID is true");
  check(spec["hostIPC"].isTrue(), "hostIPC is true");
  for (const Value& volume : spec["volumes"].items()) check(volume.has("hostPath"), "it has a hostPath volume");
  for (const Value* container : containersIn(spec)) {
    const Value& context = (*container)["securityContext"];
    check(context["privileged"].isTrue(), "privileged is true");
    for (const Value& added : context["capabilities"]["add"].items())
      check(!contains(kBaselineCapabilities, added.text), "capabilities.add goes beyond the default set");
    for (const Value& port : (*container)["ports"].items())
      check(port["hostPort"].integer().value_or(0) != 0, "it has a hostPort");
    check(securitySetting(*container, spec, "seccompProfile")["type"].text == "Unconfined",
          "seccompProfile is Unconfined");
  }
  return faults;
}

Strings restrictedFaults(const Value& spec) {
  Strings faults;
  const auto check = [&](bool breaks, std::string_view fault) {
    if (breaks && !contains(faults, fault)) faults.emplace_back(fault);
  };
  for (const Value& volume : spec["volumes"].items()) {
    for (const Value& source : volume.members())
      check(!contains(kRestrictedVolumeKeys, source.key), "it has a restricted type of volume");
  }
  // A pod in a user namespace may be let off as root.
  const bool sharesUsers = spec["hostUsers"].text != "false";
  for (const Value* container : containersIn(spec)) {
    const Value& context = (*container)["securityContext"];
    check(sharesUsers && !securitySetting(*container, spec, "runAsNonRoot").isTrue(), "runAsNonRoot is not true");
    check(sharesUsers && securitySetting(*container, spec, "runAsUser").integer() == 0, "runAsUser is 0");
    if (spec["os"]["name"].text == "windows") continue;
    check(context["allowPrivilegeEscalation"].text != "false", "allowPrivilegeEscalation is not false");
    check(!contains(context["capabilities"]["drop"].strings(), "ALL"), "capabilities.drop lacks ALL");
    for (const Value& added : context["capabilities"]["add"].items())
      check(added.text != "NET_BIND_SERVICE", "capabilities.add has more than NET_BIND_SERVICE");
    check(securitySetting(*container, spec, "seccompProfile").isNull(), "seccompProfile is not set");
  }
  return faults;
}

}  // namespace podberth::incidents
