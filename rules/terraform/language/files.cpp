#include "rules/terraform/language/files.h"

#include <fmt/format.h>

#include <filesystem>

#include "rules/document/limits.h"

namespace podberth::terraform {

const FileSet::File& FileSet::open(const std::string& path) {
  const File*& file = opened_[path];
  if (file == nullptr) file = &add(read_(path));
  return *file;
}

const FileSet::File& FileSet::add(const SourcePtr& source) {
  const std::uint32_t base = files_.empty() ? 0 : files_.back().span().end + 1;
  if (base + source->text.size() > limits::kDocumentBytes)
    throw InputError(Location::ofFile(source->name),
                     fmt::format("the file is too large: Terraform's files may have {} MiB in all",
                                 limits::kDocumentBytes / limits::kMebibyte));
  return files_.emplace_back(File{source, base});
}

const Strings& FileSet::list(const std::string& folder) {
  const auto [entry, isNew] = listed_.try_emplace(folder);
  if (isNew && list_) {
    entry->second = list_(folder);
    std::ranges::sort(entry->second);
  }
  return entry->second;
}

bool FileSet::exists(const std::string& path) {
  return std::ranges::binary_search(list(folderOf(path)), std::filesystem::path(path).filename().string());
}

const FileSet::File& FileSet::fileAt(std::uint32_t offset) const {
  return *std::prev(std::ranges::upper_bound(files_, offset, {}, &File::base));
}

Location FileSet::locate(Span span) const {
  if (files_.empty()) return {};
  const File& file = fileAt(span.begin);
  const Span own{span.begin - file.base, std::clamp(span.end, span.begin, file.span().end) - file.base};
  return Chunk::whole(file.source).locate(own, own);
}

std::string_view FileSet::text(Span span) const {
  const File& file = fileAt(span.begin);
  return file.source->text.substr(span.begin - file.base, span.end - span.begin);
}

InputError FileSet::error(Span span, const std::string& message, std::string help) const {
  Location location = locate(span);
  location.excerpt = {};
  location.caret = 0;
  return {std::move(location), message, std::move(help)};
}

std::string joinPath(const std::string& folder, const std::string& path) {
  std::string joined = (std::filesystem::path(folder) / path).lexically_normal().string();
  if (joined.size() > 1 && joined.ends_with('/')) joined.pop_back();
  return joined.empty() ? "." : joined;
}

std::string folderOf(const std::string& path) { return joinPath(path, ".."); }

}  // namespace podberth::terraform
