#include "lint/setup.h"

#include <ctime>

#include "lint/io/files.h"
#include "lint/io/paths.h"
#include "lint/io/terminal.h"
#include "rules/engine/waivers.h"

namespace podberth {
namespace {

std::optional<std::string> findPolicy(const Strings& paths) {
  const auto folder = findUpwards(".", kPolicyName);
  for (const std::string& path : paths) {
    const fs::path own = fs::path(path) / kPolicyName;
    std::error_code error;
    if (fs::exists(own, error) && folder != identityOf(path))
      tell(tidy(own) + " is not used, since the policy is sought from the working directory up; pass it as --config");
  }
  if (!folder) return std::nullopt;
  return tidy((*folder / kPolicyName).lexically_relative(identityOf(".")));
}

}  // namespace

Setup::Setup(Options given, Search search) : options(std::move(given)), today(dateOf(std::time(nullptr))) {
  std::optional<std::string>& config = options.policy.config;
  if (!config && search == Search::NearestPolicy) config = findPolicy(options.input.paths);
  if (config) policyFolder = tidy(fs::path(*config).parent_path());
  loaded = loadPolicy(options.policy, readFile);
}

}  // namespace podberth
