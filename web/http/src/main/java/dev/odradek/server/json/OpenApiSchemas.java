package dev.odradek.server.json;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import com.fasterxml.classmate.ResolvedType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.victools.jsonschema.generator.CustomDefinition;
import com.github.victools.jsonschema.generator.MemberScope;
import com.github.victools.jsonschema.generator.Option;
import com.github.victools.jsonschema.generator.OptionPreset;
import com.github.victools.jsonschema.generator.SchemaBuilder;
import com.github.victools.jsonschema.generator.SchemaGenerationContext;
import com.github.victools.jsonschema.generator.SchemaGenerator;
import com.github.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import com.github.victools.jsonschema.generator.SchemaVersion;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Generates the JSON Schemas of one OpenAPI description with victools' generator. It collects the
 * schemas of the records that it meets, under their {@link SchemaName}s.
 */
public final class OpenApiSchemas {
  private static final String PATH = "components/schemas";

  /** A placeholder name for an input record, whose schema is inlined and so never published. */
  private static final String INPUT = "input";

  private final Map<String, JsonNode> named = new TreeMap<>();

  /** Returns the schemas that belong at {@code components/schemas}. */
  public Map<String, JsonNode> named() {
    return named;
  }

  /** Returns a reference to the schema of a record that the API sends. */
  public ObjectNode ofOutput(Class<?> record) {
    return generate(record, null, field -> !field.isNullable());
  }

  /** Returns the schema of a record that a client sends, who may leave out more fields. */
  public ObjectNode ofInput(Class<?> record) {
    generate(record, record, JsonField::isRequiredInInput);
    return (ObjectNode) requireNonNull(named.remove(INPUT));
  }

  private ObjectNode generate(
      Class<?> record, @Nullable Class<?> input, Predicate<JsonField> isRequired) {
    var config =
        new SchemaGeneratorConfigBuilder(SchemaVersion.DRAFT_2020_12, OptionPreset.PLAIN_JSON)
            .with(
                Option.DEFINITIONS_FOR_ALL_OBJECTS,
                Option.EXTRA_OPEN_API_FORMAT_VALUES,
                Option.FORBIDDEN_ADDITIONAL_PROPERTIES_BY_DEFAULT);
    config.forFields().withRequiredCheck(field -> isRequired.test(jsonFieldOf(field)));
    config
        .forTypesInGeneral()
        .withPropertySorter(comparingInt(OpenApiSchemas::componentIndexOf))
        .withCustomDefinitionProvider(OpenApiSchemas::inlineEnumOrMap)
        .withDefinitionNamingStrategy(
            (key, context) -> {
              Class<?> type = key.getType().getErasedType();
              return type == input ? INPUT : schemaNameOf(type);
            });
    SchemaBuilder builder = new SchemaGenerator(config.build()).buildMultipleSchemaDefinitions();
    ObjectNode reference = builder.createSchemaReference(record);
    builder
        .collectDefinitions(PATH)
        .forEachEntry(
            (name, schema) -> {
              // The generator omits these two if they are empty, but the released description has
              // them.
              schema.withObjectProperty("properties");
              schema.withArrayProperty("required");
              named.put(name, schema);
            });
    return reference;
  }

  private static int componentIndexOf(MemberScope<?, ?> field) {
    return JsonField.allOf(field.getDeclaringType().getErasedType()).indexOf(jsonFieldOf(field));
  }

  private static JsonField jsonFieldOf(MemberScope<?, ?> field) {
    return JsonField.of(field.getDeclaringType().getErasedType(), field.getDeclaredName());
  }

  private static String schemaNameOf(Class<?> record) {
    return requireNonNull(record.getAnnotation(SchemaName.class), record + " needs a @SchemaName")
        .value();
  }

  private static @Nullable CustomDefinition inlineEnumOrMap(
      ResolvedType type, SchemaGenerationContext context) {
    ObjectNode schema = context.getGeneratorConfig().createObjectNode();
    if (type.getErasedType().isEnum()) {
      JsonField.namesOf(type.getErasedType())
          .forEach(schema.put("type", "string").putArray("enum")::add);
    } else if (type.getErasedType() == Map.class) {
      schema
          .put("type", "object")
          .set(
              "additionalProperties",
              context.createDefinitionReference(type.getTypeParameters().get(1)));
    } else {
      return null;
    }
    return new CustomDefinition(
        schema, CustomDefinition.DefinitionType.INLINE, CustomDefinition.AttributeInclusion.NO);
  }
}
