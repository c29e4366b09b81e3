#pragma once

#include "rules/terraform/language/value.h"

// Terraform's rules for converting and comparing values.
namespace podberth::terraform {

// The type to which all of them convert. Throws NotKnown if it finds none.
Type unify(const std::vector<Type>& types);
Type commonType(const HclValues& values);
// Also fills in optional attributes. Throws Invalid.
HclValue convert(const HclValue& value, const Type& type);

// These throw NotKnown where an unknown part matters.
bool equal(const HclValue& left, const HclValue& right);
// The same for equal values of one type, and different for others.
std::string fingerprint(const HclValue& value);
// Of items that have one type.
HclValue makeSet(const HclValues& items, Type element);

}  // namespace podberth::terraform
