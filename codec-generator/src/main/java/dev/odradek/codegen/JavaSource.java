package dev.odradek.codegen;

/** The text of one generated file, indented as it grows. */
final class JavaSource {
  private final StringBuilder text = new StringBuilder();
  private int depth;

  JavaSource() {
    line("// Generated from Apache Kafka's message schemas (Apache-2.0). Do not edit.");
    line("package dev.odradek.protocol.message;");
    line("import dev.odradek.protocol.*;");
    line("import dev.odradek.protocol.wire.*;");
    line("import java.util.*;");
    line("import org.jspecify.annotations.*;");
  }

  void line(String line) {
    text.append("  ".repeat(depth)).append(line).append('\n');
  }

  void block(String head, Runnable body) {
    line(head + " {");
    depth++;
    body.run();
    depth--;
    line("}");
  }

  /**
   * Writes {@code body} inside an {@code if}, unless the condition is the constant true or false.
   */
  void when(String condition, Runnable body) {
    if (condition.equals("true")) {
      body.run();
    } else if (!condition.equals("false")) {
      block("if (" + condition + ")", body);
    }
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
