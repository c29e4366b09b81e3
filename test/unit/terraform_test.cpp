#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "rules/config/load.h"

namespace podberth {
namespace {

struct FilesInMemory {
  std::map<std::string, std::string> files;

  FileReader reader() const {
    return [this](const std::string& path) {
      return files.contains(path) ? makeSource(path, files.at(path))
                                  : throw InputError(Location::ofFile(path), "no such file");
    };
  }

  FolderLister lister() const {
    return [this](const std::string& folder) {
      Strings names;
      for (const auto& [path, text] : files) {
        const std::string first = std::filesystem::path(path).lexically_relative(folder).begin()->string();
        if (first != "." && first != "..") addUnique(names, first);
      }
      return names;
    };
  }

  TerraformSurvey surveyOf(const terraform::Root& root) const { return surveyTerraform(root, reader(), lister()); }
  LoadedPolicy load() const { return loadPolicy({.poolFiles = {"infra", "prod.tfvars"}}, reader(), lister()); }
};

FilesInMemory sampleFiles() {
  return {{{"infra/main.tf", R"(provider "google" { project = "a" }
variable "name" {}
variable "extra" { default = 1 }
module "gke" {
  source = "../modules/gke"
  name   = var.name
}
module "more" {
  source = "example/node-pool/any"
  size   = var.extra
}
)"},
           {"modules/gke/main.tf", R"(variable "name" {}
resource "google_container_cluster" "main" {
  name = var.name
  node_config { machine_type = trimspace(file("${path.module}/machine")) }
}
resource "google_container_cluster" "jobs" { enable_autopilot = true }
)"},
           {"modules/gke/machine", "e2-standard-4\n"},
           {"live/prod/terragrunt.hcl", R"(terraform { source = "../../modules/gke" })"},
           {"live/terragrunt.hcl", "inputs = {}"},
           {"prod.tfvars", R"(name = "prod")"}}};
}

TEST(TerraformSurvey, TellsRootsFromModules) {
  using Kind = TerraformSurvey::Kind;
  const FilesInMemory checkout = sampleFiles();
  EXPECT_EQ(checkout.surveyOf({"infra"}).kind, Kind::Root);
  EXPECT_EQ(checkout.surveyOf({"modules/gke"}).kind, Kind::Module);
  EXPECT_EQ(checkout.surveyOf({"live/prod"}).kind, Kind::Terragrunt);
  EXPECT_EQ(checkout.surveyOf({"live"}).kind, Kind::None);
  EXPECT_EQ(checkout.surveyOf({"infra"}).localModules, Strings{"modules/gke"});
  EXPECT_EQ(checkout.surveyOf({"live/prod"}).localModules, Strings{"modules/gke"});
}

TEST(TerraformSurvey, NamesClustersByTheVariablesGiven) {
  const FilesInMemory checkout = sampleFiles();
  const TerraformSurvey bare = checkout.surveyOf({"infra"});
  EXPECT_EQ(bare.unsetVariables, Strings{"name"});
  EXPECT_EQ(bare.imported.clusters.at(0).name, "main");
  const TerraformSurvey prod = checkout.surveyOf({"infra", {"prod.tfvars"}});
  EXPECT_EQ(prod.unsetVariables, Strings());
  EXPECT_EQ(prod.imported.clusters.at(0).name, "prod");
  EXPECT_FALSE(prod.imported.clusters.at(0).isAutopilot);
  EXPECT_TRUE(prod.imported.clusters.at(1).isAutopilot);
}

TEST(TerraformPools, KnowTheirClusterMachinesAndFiles) {
  const LoadedPolicy loaded = sampleFiles().load();
  EXPECT_EQ(loaded.fleet->pools().at(0).cluster, "prod");
  EXPECT_EQ(loaded.fleet->pools().at(0).machineTypes(), Strings{"e2-standard-4"});
  EXPECT_EQ(loaded.files, (Strings{"infra/main.tf", "prod.tfvars", "modules/gke/main.tf", "modules/gke/machine"}));
}

TEST(TerraformPools, ADigestChangesOnlyWithWhatItDeclares) {
  FilesInMemory checkout = sampleFiles();
  const auto unread = [&] { return checkout.load().fleet->others().back(); };
  const OtherCapacity before = unread();
  EXPECT_TRUE(before.isUnread);
  EXPECT_FALSE(checkout.load().fleet->others().front().isUnread);
  checkout.files["infra/main.tf"].insert(0, "# a comment\n");
  EXPECT_EQ(unread().digest, before.digest);
  EXPECT_EQ(unread().location.line, before.location.line + 1);
  checkout.files["prod.tfvars"] += "\nextra = 2\n";
  EXPECT_NE(unread().digest, before.digest);
}

}  // namespace
}  // namespace podberth
