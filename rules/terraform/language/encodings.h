#pragma once

#include "rules/terraform/language/files.h"
#include "rules/terraform/language/value.h"

// Between Terraform's values and YAML or JSON.
namespace podberth::terraform {

// An unknown part leaves a gap in the outline of the text.
HclValue encodeJson(const HclValue& value);
HclValue encodeYaml(const HclValue& value);
// jsondecode and yamldecode. Each part points at where its text was written, and is unknown if that is.
HclValue decodeJson(const HclValue& text);
HclValue decodeYaml(const HclValue& text);
// Each document of a text, as Kubernetes and Helm read it. One that cannot be read is unknown.
HclValues decodeManifests(const HclValue& text);

HclValue fromDocument(const Value& value, const std::function<Span(const Value&)>& originOf);
// The spans of the result are those of a FileSet, and members are in the order in which they were written.
Value toDocument(const HclValue& value);
// A scalar with its key, or just the key of a collection.
Span pointedSpan(const Value& value);
// Throws InputError, which never quotes the file.
Value parseJsonFile(const FileSet& files, const FileSet::File& file);

}  // namespace podberth::terraform
