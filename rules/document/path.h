#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rules/document/node.h"

namespace podberth {

// A JSON pointer (RFC 6901).
class Path {
 public:
  Path operator/(std::string_view key) const;
  Path operator/(std::size_t index) const;
  Path operator/(const Path& rest) const;
  bool operator==(const Path&) const = default;

  const std::string& pointer() const { return pointer_; }
  bool isRoot() const { return pointer_.empty(); }
  // Whether `other` is this path or lies below it.
  bool covers(const Path& other) const;
  Path parent() const;
  std::vector<std::string> steps() const;
  // spec.tolerations[0].key, as Kubernetes writes it.
  std::string dotted() const;

 private:
  std::string pointer_;
};

// A node with its path. A field that is absent is null, and still knows where it would be.
class Field {
 public:
  explicit Field(const Node& node, Path path = {}) : node_(&node), path_(std::move(path)) {}

  const Node& operator*() const { return *node_; }
  const Node* operator->() const { return node_; }
  const Path& path() const { return path_; }
  explicit operator bool() const { return !node_->isNull(); }

  Field operator[](std::string_view key) const { return Field((*node_)[key], path_ / key); }
  std::vector<Field> items() const;
  std::vector<Field> members() const;
  // Follows "spec.groups[].template" or "spec.*.template". The empty pattern is the field itself.
  std::vector<Field> select(std::string_view pattern) const;
  // Follows plain keys, "spec.template", whether they exist or not.
  Field follow(std::string_view keys) const;

 private:
  const Node* node_;
  Path path_;
};

// The member or item that one step of a path names, if any.
const Node* childAt(const Node& parent, std::string_view step);
// The field at `path`, or its nearest ancestor that exists.
Field nearestField(const Node& root, const Path& path);
// The node at `path`, or null.
const Node& nodeAt(const Node& root, const Path& path);

}  // namespace podberth
