#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rules/document/value.h"

namespace podberth {

// A JSON pointer (RFC 6901).
class Path {
 public:
  Path operator/(std::string_view key) const;
  Path operator/(std::size_t index) const;
  Path operator/(const Path& rest) const;
  auto operator<=>(const Path&) const = default;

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

// A value with its path. An absent field is null, and has the path that it would have.
class Field {
 public:
  explicit Field(const Value& value, Path path = {}) : value_(&value), path_(std::move(path)) {}

  const Value& operator*() const { return *value_; }
  const Value* operator->() const { return value_; }
  const Path& path() const { return path_; }
  explicit operator bool() const { return !value_->isNull(); }

  Field operator[](std::string_view key) const { return Field((*value_)[key], path_ / key); }
  std::vector<Field> items() const;
  std::vector<Field> members() const;
  // Follows "spec.groups[].template" or "spec.*.template". The empty pattern is the field itself.
  std::vector<Field> select(std::string_view pattern) const;
  // Follows plain keys, "spec.template", whether they exist or not.
  Field follow(std::string_view keys) const;

 private:
  const Value* value_;
  Path path_;
};

// The member or item that one step of a path names, if any.
const Value* childAt(const Value& parent, std::string_view step);
// The field at `path`, or its nearest ancestor that exists.
Field nearestField(const Value& root, const Path& path);
// The value at `path`, or null.
const Value& valueAt(const Value& root, const Path& path);

}  // namespace podberth
