#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "rules/document/value.h"

namespace podberth {

enum class Encoding : std::uint8_t { Utf8, Utf8Bom, Utf16Little, Utf16Big };

// The text of one file or stream, as UTF-8 with no byte order mark.
struct Source {
  std::string name;
  std::string_view text;
  Encoding encoding = Encoding::Utf8;
  std::shared_ptr<const void> storage;  // keeps `text` alive
  // Releases the pages of a memory-mapped file that have been read. The text stays valid.
  std::function<void()> relieve = [] {};

  // Calls `relieve` once in many calls, for callers that read many small parts.
  void relieveSometimes() const;
};
using SourcePtr = std::shared_ptr<const Source>;

// Throws InputError if the file cannot be read.
using FileReader = std::function<SourcePtr(const std::string& path)>;

// The names of the files in a folder. Empty if it is none, or may not be read.
using FolderLister = std::function<std::vector<std::string>(const std::string& folder)>;

// Both throw InputError for an encoding that kubectl would not read.
SourcePtr makeSource(std::string name, std::string bytes);
SourcePtr decodeSource(Source raw);
// UTF-8 text as the bytes of a file in that encoding.
std::string encode(std::string_view text, Encoding encoding);

struct Location {
  SourcePtr source;
  std::uint32_t line = 1;
  std::uint32_t column = 1;  // in code points
  std::uint32_t width = 1;   // in code points
  std::uint32_t caret = 0;   // the byte of the excerpt at which `column` falls
  std::string_view excerpt;  // empty where the line must not be shown

  std::string_view file() const { return source ? std::string_view(source->name) : std::string_view(); }
  // For a fault of a whole file, or of one that could not be opened.
  static Location ofFile(std::string name);
};

// A part of a source that can be parsed alone: one document, or one item of a large List.
struct Chunk {
  SourcePtr source;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::uint32_t line = 1;
  std::uint32_t column = 1;
  std::shared_ptr<const Value> list;  // for an item: its List, without the items

  static Chunk whole(const SourcePtr& source) { return {.source = source, .end = source->text.size()}; }
  std::string_view text() const { return source->text.substr(begin, end - begin); }
  // Says that its text will not be needed again soon.
  void done() const { source->relieveSometimes(); }
  // The excerpt stays inside `within`, since another object on the same line may be a Secret.
  Location locate(Span span, Span within) const;
  Location locate(const Value& value, const Value& object) const;
  Location locate(const Value& value) const { return locate(value, value); }
};

// A fault in a manifest, policy or pool file.
class InputError : public std::runtime_error {
 public:
  InputError(Location where, const std::string& message, std::string advice = {})
      : std::runtime_error(message), location(std::move(where)), help(std::move(advice)) {}

  // "file:line:column: message; help".
  std::string oneLine() const;

  Location location;
  std::string help;
};

// For a file that git-crypt or a similar tool has encrypted.
class EncryptedInput : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace podberth
