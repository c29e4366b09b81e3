#pragma once

#include <deque>
#include <map>
#include <string>

#include "rules/document/source.h"
#include "rules/document/text.h"

namespace podberth::terraform {

// The files of one evaluation. Each has its own range of offsets, so that a Span alone says which file it lies in.
class FileSet {
 public:
  struct File {
    SourcePtr source;
    std::uint32_t base = 0;  // the offset of its first byte

    Span span() const { return {base, base + static_cast<std::uint32_t>(source->text.size())}; }
  };

  FileSet(FileReader read, FolderLister list) : read_(std::move(read)), list_(std::move(list)) {}

  // Both throw InputError. A path is read once.
  const File& open(const std::string& path);
  const File& add(const SourcePtr& source);
  // Sorted. Empty if it is no folder, or may not be read.
  const Strings& list(const std::string& folder);
  bool exists(const std::string& path);

  Location locate(Span span) const;
  std::string_view text(Span span) const;
  const std::string& nameAt(Span span) const { return fileAt(span.begin).source->name; }
  // For a fault at a place that may hold credentials, so its line is not quoted.
  InputError error(Span span, const std::string& message, std::string help = {}) const;

 private:
  const File& fileAt(std::uint32_t offset) const;

  FileReader read_;
  FolderLister list_;
  std::deque<File> files_;
  std::map<std::string, const File*> opened_;
  std::map<std::string, Strings> listed_;
};

// An absolute path that starts with this stands for the rest of it, as the FileReader takes it.
inline constexpr std::string_view kWorkingFolder = "/(podberth)/";

// `path` as seen from `folder`, with no `.` or `..` steps that can be left out, and no slash at its end.
std::string joinPath(const std::string& folder, const std::string& path);
std::string folderOf(const std::string& path);

}  // namespace podberth::terraform
