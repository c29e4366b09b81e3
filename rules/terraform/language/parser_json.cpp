#include "rules/document/parser/parse.h"
#include "rules/terraform/language/encodings.h"
#include "rules/terraform/language/syntax.h"

// Terraform's JSON syntax, as in main.tf.json.
namespace podberth::terraform {
namespace {

// JSON spells a nested block like an object, and only a provider's schema tells them apart.
bool isNestedBlock(std::string_view name) {
  static const StringViews kBlocks{"content",
                                   "default_node_pool",
                                   "node_pool",
                                   "node_config",
                                   "autoscaling",
                                   "scaling_config",
                                   "launch_template",
                                   "taint",
                                   "taint_config",
                                   "sandbox_config",
                                   "guest_accelerator",
                                   "tag",
                                   "compute_config",
                                   "selector",
                                   "cluster_autoscaling",
                                   "set",
                                   "set_list",
                                   "set_sensitive",
                                   "node_provisioning_profile"};
  return contains(kBlocks, name);
}

class JsonSyntax {
 public:
  JsonSyntax(const FileSet& files, const FileSet::File& file) : files_(files), base_(file.base) {}

  // One level of objects for each label, with lists allowed at any level.
  void addBlocks(const Value& value, Block like, std::size_t labels, Block& into) const {
    for (const Value& item : value.items()) addBlocks(item, like, labels, into);
    if (labels == 0 && value.isMap()) {
      like.header = spanOf(value);
      like.span = {like.header.begin, base_ + value.span.end};
      for (const Value& member : value.members()) addMember(member, like);
      into.blocks.push_back(std::move(like));
      return;
    }
    for (const Value& member : value.members()) {
      like.labels.push_back(member.key);
      addBlocks(member, like, labels - 1, into);
      like.labels.pop_back();
    }
  }

 private:
  Span spanOf(const Value& value) const {
    const Span own = pointedSpan(value);
    return {base_ + own.begin, base_ + own.end};
  }

  void addMember(const Value& member, Block& block) const {
    if (member.key == "//") return;
    const bool mayHaveBlocks = block.type != "locals" && block.type != "module" && member.isCollection();
    if (mayHaveBlocks && (member.key == "dynamic" || isNestedBlock(member.key))) {
      addBlocks(member, {member.key}, member.key == "dynamic" ? 1 : 0, block);
    } else if (block.type == "variable" && member.key == "type") {
      block.arguments[member.key] = parseTemplate(files_, "${" + member.text + "}", spanOf(member));
    } else {
      block.arguments[member.key] = expressionOf(member, block.type != "variable");
    }
  }

  ExpressionPtr expressionOf(const Value& value, bool hasTemplates) const {
    const auto make = [&](Expression::Node node) {
      return std::make_shared<const Expression>(Expression{std::move(node), spanOf(value)});
    };
    if (hasTemplates && value.isString() && (mentions(value.text, "${") || mentions(value.text, "%{")))
      return parseTemplate(files_, value.text, spanOf(value));
    if (!hasTemplates || !value.isCollection())
      return make(syntax::Literal{fromDocument(value, [this](const Value& part) { return spanOf(part); })});
    syntax::Tuple tuple;
    syntax::Object object;
    for (const Value& item : value.items()) tuple.items.push_back(expressionOf(item, true));
    for (const Value& member : value.members())
      object.members.emplace_back(parseTemplate(files_, member.key, spanOf(member)), expressionOf(member, true));
    return value.isMap() ? make(std::move(object)) : make(std::move(tuple));
  }

  const FileSet& files_;
  std::uint32_t base_;
};

}  // namespace

Block parseJsonSyntax(const FileSet& files, const FileSet::File& file) {
  static const std::map<std::string, std::size_t> kLabels{{"resource", 2}, {"data", 2},     {"module", 1},
                                                          {"variable", 1}, {"output", 1},   {"provider", 1},
                                                          {"locals", 0},   {"terraform", 0}};
  const Value document = parseJsonFile(files, file);
  Block whole{.span = file.span()};
  try {
    for (const Value& member : document.members()) {
      if (kLabels.contains(member.key))
        JsonSyntax(files, file).addBlocks(member, {member.key}, kLabels.at(member.key), whole);
    }
  } catch (const TooLarge&) {
    throw files.error(file.span(), "a value in this file is larger than the limit");
  }
  return whole;
}

}  // namespace podberth::terraform
