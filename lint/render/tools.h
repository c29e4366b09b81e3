#pragma once

#include <functional>
#include "lint/input/input.h"
#include "lint/io/process.h"
#include "lint/render/cache.h"

namespace podberth {

// What running helm and running kustomize have in common.

// So that no tool takes the path for an option, a repository's chart or a URL.
std::string asArgument(const std::string& path);
// What the tool said, on one line, unless that may quote a Secret.
std::string complaintOf(const ProcessResult& result);
// The tool's output. Throws InputError, at `marker`, if it is absent or failed.
std::string outputOf(std::optional<ProcessResult> result, std::string_view tool, const Input& input,
                     const fs::path& marker);
// From the cache, or else made now and kept. Its Secrets have lost their values. With no key, it is never kept.
std::string renderOnce(const std::optional<Fingerprint>& key, const std::function<std::string()>& render);
// Whether the file is within the input's boundary, if it has one. If not, that is noted as a gap.
bool mayRead(const std::string& file, Input& input);

}  // namespace podberth
