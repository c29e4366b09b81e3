#pragma once

#include <functional>
#include "lint/io/cache.h"
#include "lint/io/process.h"
#include "lint/render/chart_store.h"
#include "lint/source/renderer.h"
#include "lint/source/setup.h"

namespace podberth {

// What the renderers have in common.

struct RenderContext {
  const Setup& setup;
  ChartStore charts;
};

// So that no tool takes the path for an option, a repository's chart or a URL.
std::string asArgument(const std::string& path);
// Every renderer is run through this: within limits, and off the network unless `mayFetch`.
std::optional<ProcessResult> runRenderer(Strings command, bool mayFetch = false);
// Whether all the input's files are within the boundary. If not, that is noted as a gap, and no tool may see it.
bool staysInside(Input& input);
// The tool's output. Throws InputError if it is absent, or with `advice` if it failed.
std::string outputOf(std::optional<ProcessResult> result, std::string_view tool, const Input& input,
                     const std::string& advice);
// From the cache, or else made now and kept. Its Secrets have lost their values. With no key, it is never kept.
std::string renderOnce(const std::optional<Fingerprint>& key, const std::function<std::string()>& render);

}  // namespace podberth
