#include "job/json_schema.h"

#include <algorithm>

#include "job/option_table.h"
#include "job/scalars.h"

namespace outfeed {
namespace {

class SchemaBuilder {
 public:
  Setting build() {
    Setting schema;
    schema.set("$schema", Setting::of_text("http://json-schema.org/draft-07/schema#"));
    schema.set("title", Setting::of_text("Outfeed job"));
    inherit(schema, table_schema(Section::job));
    schema.set("definitions", std::move(definitions_));
    return schema;
  }

 private:
  static Setting with(std::string_view key, Setting value) {
    Setting table;
    table.set(key, std::move(value));
    return table;
  }

  static Setting of_types(const std::vector<std::string>& types) { return with("type", Setting::of_texts(types)); }

  static Setting any_of(std::vector<Setting> schemas) {
    return with("anyOf", {.kind = Setting::Kind::list, .items = std::move(schemas)});
  }

  static Setting or_placeholder(Setting schema) {
    Setting placeholder = of_types({"string"});
    placeholder.set("pattern", Setting::of_text(R"(^\{[^{}]+\}$)"));
    return any_of({std::move(schema), std::move(placeholder)});
  }

  static Setting scalar_schema(const JobOption& option) {
    switch (option.kind) {
      case OptionKind::boolean: return or_placeholder(of_types({"boolean"}));
      case OptionKind::choice: return or_placeholder(with("enum", Setting::of_texts(option.choice_names())));
      case OptionKind::value:
      case OptionKind::expression: return of_types({"string", "number", "boolean"});
      case OptionKind::integer: break;
      default: return of_types({"string", "number"});
    }
    Setting number = of_types({"integer"});
    number.set("minimum", Setting::of_number(option.least));
    if (option.most != INT64_MAX) number.set("maximum", Setting::of_number(option.most));
    return or_placeholder(std::move(number));
  }

  Setting reference_to(Section section) {
    const std::string name(section_id(section));
    if (!definitions_.find(name)) {
      // Holds its place, since a child has children.
      definitions_.set(name, {});
      Setting definition = table_schema(section);
      definitions_.set(name, std::move(definition));
    }
    return with("$ref", Setting::of_text("#/definitions/" + name));
  }

  Setting item_schema(const JobOption& option) {
    if (!option.holds) return scalar_schema(option);
    if (option.kind == OptionKind::table) return any_of({reference_to(*option.holds)});
    return any_of({scalar_schema(option), reference_to(*option.holds)});
  }

  Setting option_schema(const JobOption& option) {
    Setting schema = item_schema(option);
    if (option.shape == OptionShape::list || option.shape == OptionShape::map_of_lists) {
      Setting list = of_types({"array"});
      list.set("items", schema);
      schema = any_of({std::move(list), option.key == "header" ? or_placeholder(of_types({"boolean"})) : schema});
    }
    if (option.shape == OptionShape::map || option.shape == OptionShape::map_of_lists) {
      Setting map = of_types({"object"});
      map.set("additionalProperties", std::move(schema));
      schema = std::move(map);
    }
    schema.set("description", Setting::of_text(std::string(option.help)));
    if (option.fallback.empty()) return schema;
    schema.set("default", Setting::of_text(std::string(option.fallback))).kind =
        option.kind == OptionKind::boolean    ? Setting::Kind::boolean
        : parse_whole_number(option.fallback) ? Setting::Kind::number
                                              : Setting::Kind::text;
    return schema;
  }

  Setting table_schema(Section section) {
    Setting properties;
    for (const JobOption* option : options_of(section)) properties.set(option->key, option_schema(*option));
    Setting schema = of_types({"object"});
    schema.set("additionalProperties", Setting::of_boolean(false));
    schema.set("properties", std::move(properties));
    return schema;
  }

  Setting definitions_;
};

}  // namespace

Setting job_schema() { return SchemaBuilder().build(); }

}  // namespace outfeed
