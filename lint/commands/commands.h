#pragma once

#include "lint/source/options.h"

// Each throws InputError for wrong usage or a bad policy.
namespace podberth {

struct LintOptions {
  GateOptions gate;
  std::string writeBaseline;
  bool assumeWebhook = false;
};

struct FixOptions {
  GateOptions gate;
  bool unsafe = false;
  bool diff = false;
  std::string kustomize;
};

struct ExplainOptions {
  std::string name;
  Strings against;
};

struct WhyOptions {
  std::string name;
  bool nodes = false;
};

struct PlanOptions {
  std::string replicas = "declared";
  Strings scale;
  std::string howMany;
  Strings survive;
};

struct DiffOptions {
  GateOptions gate;
  std::string base;
  Strings scale;
  bool assumeWebhook = false;
};

struct InitOptions {
  std::string output = kPolicyName;
  bool force = false;
};

Exit runLint(const Options& options, const LintOptions& own);
Exit runFix(const Options& options, const FixOptions& own);
Exit runExplain(const Options& options, const ExplainOptions& own);
Exit runWhy(const Options& options, const WhyOptions& own);
Exit runPlan(const Options& options, const PlanOptions& own);
Exit runDiff(const Options& options, const DiffOptions& own);
Exit runPools(const Options& given);
Exit runRules(const Options& options, const std::string& id);
Exit runInit(const Options& options, const InitOptions& own);

}  // namespace podberth
