#pragma once

#include <string>

#include "lint/io/terminal.h"
#include "rules/document/write.h"

namespace podberth {

// Writes the items of a JSON array one to a line as they come, so that a large report is never held whole.
class JsonItems {
 public:
  explicit JsonItems(const Terminal& out) : out_(out) { out_.write("["); }
  ~JsonItems() { out_.write(empty_ ? "]" : "\n]"); }
  JsonItems(const JsonItems&) = delete;
  JsonItems& operator=(const JsonItems&) = delete;

  void add(const Value& item) { addText(toJson(item)); }
  void addText(std::string_view json) {
    out_.write(empty_ ? "\n  " : ",\n  ");
    out_.write(json);
    empty_ = false;
  }

 private:
  const Terminal& out_;
  bool empty_ = true;
};

}  // namespace podberth
