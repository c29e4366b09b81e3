#pragma once

#include <map>
#include <optional>
#include <vector>

#include "rules/document/path.h"
#include "rules/model/pod_spelling.h"

namespace podberth {

// For each field of a pod spec that was put together, the setting that it came from.
using FieldOrigins = std::map<Path, Path>;

// A pod spec that is put together from settings. Later amounts and labels replace earlier ones, and lists grow.
class PodDraft {
 public:
  // A field at the root path is a product's default, which nobody wrote.
  void set(PodSpelling::Setting setting, const Field& field, const std::string& container = "");
  // The same, but a list is replaced, and an empty node selector takes all labels away.
  void replace(PodSpelling::Setting setting, const Field& field);
  // The keys that Kubernetes' own pod spec has, and `resources` for its one container.
  void addPodSpec(const Field& spec);
  // A node selector term for these labels, which the setting at `from` asks for.
  void addTerm(const Labels& labels, const Path& from);
  // Takes the node selector, the tolerations and the node affinity, each if it has none.
  void inheritPlacement(const PodDraft& outer);

  bool hasPlacement() const;
  // Whether any of it is written in the settings, and is no placeholder.
  bool saysAnything() const;
  Value spec(FieldOrigins& origins) const;

  // Whether addPodSpec reads this member of a map.
  static bool isOwnField(const Value& member);

  bool binaryUnits = false;  // 1G is 1Gi

 private:
  struct Written {
    Value value;
    Path from;
  };
  using Entries = std::map<std::string, Written>;
  struct Sizes {
    std::string name;
    bool isInit = false;
    Entries requests;
    Entries limits;
    Path from;
  };
  struct List {
    std::vector<Written> items;
    Path from;
  };

  Sizes& sizesOf(const std::string& name, bool isInit = false);
  void setAmount(const std::string& container, bool isRequest, const std::string& resource, const Field& amount);
  void addResources(const Field& resources, const std::string& container, bool isInit);
  void addLabels(const Field& labels);
  void addItems(const Field& items, List& list);

  std::vector<Sizes> containers_;
  std::map<std::string, std::size_t> numbers_;  // of the containers, by name
  Entries nodeSelector_;
  Path nodeSelectorFrom_;
  List tolerations_;
  List terms_;
  List preferences_;
  bool isPlacedLater_ = false;  // a whole field is a placeholder
};

}  // namespace podberth
