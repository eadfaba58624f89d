package dev.odradek.server.json;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;

/**
 * Binds a JSON object to a record with Jackson. Bad input throws {@link IllegalArgumentException},
 * with a message for the client. The records need no annotations but {@code @Nullable}.
 */
public final class JsonBinder {
  private static final ObjectReader LENIENT =
      JsonMapper.builder()
          .annotationIntrospector(new NullRules())
          .addModule(TextScalarDeserializer.module())
          .addModule(new SimpleModule().setDeserializerModifier(new OnlyComponents()))
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build()
          .reader();

  private static final ObjectReader STRICT =
      LENIENT.with(
          DeserializationFeature.FAIL_ON_IGNORED_PROPERTIES,
          DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  /** Decides what a null or missing value means, from each component's type and nullness. */
  private static final class NullRules extends NopAnnotationIntrospector {
    @Override
    public JsonSetter.Value findSetterInfo(Annotated annotated) {
      if (!(annotated instanceof AnnotatedParameter parameter)
          || !parameter.getDeclaringClass().isRecord()) {
        return JsonSetter.Value.empty();
      }
      JsonField field = JsonField.allOf(parameter.getDeclaringClass()).get(parameter.getIndex());
      Nulls ifNull =
          field.isNullable() ? Nulls.SET : field.isRequiredInInput() ? Nulls.FAIL : Nulls.AS_EMPTY;
      return JsonSetter.Value.construct(ifNull, Nulls.FAIL);
    }
  }

  /**
   * Has Jackson treat all names but a record's components as ignored. It reports an ignored field
   * at once, but an unknown field only after the missing ones, which would hide a misspelt name.
   */
  private static final class OnlyComponents extends BeanDeserializerModifier {
    @Override
    public BeanDeserializerBuilder updateBuilder(
        DeserializationConfig config, BeanDescription bean, BeanDeserializerBuilder builder) {
      bean.findProperties().forEach(property -> builder.addIncludable(property.getName()));
      return builder;
    }
  }

  private JsonBinder() {}

  /** Binds a client's input, and rejects unknown fields so that a typo is not ignored. */
  public static <R> R bindStrictly(ObjectNode object, Class<R> record) {
    return bind(STRICT, object, record);
  }

  /** Binds a message from another broker, and ignores the fields that a later release has added. */
  public static <R> R bindLeniently(ObjectNode object, Class<R> record) {
    return bind(LENIENT, object, record);
  }

  private static <R> R bind(ObjectReader reader, ObjectNode object, Class<R> record) {
    try {
      return reader.treeToValue(object, record);
    } catch (JsonMappingException e) {
      throw BindingErrors.translate(e, record);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("A tree cannot have a syntax error", e);
    }
  }
}
