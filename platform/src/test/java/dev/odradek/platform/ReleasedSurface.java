package dev.odradek.platform;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks that a build still offers everything that has been released. What has been released is
 * listed, one item a line, in the module's {@code src/test/released}.
 */
public final class ReleasedSurface {
  private ReleasedSurface() {}

  /**
   * Asserts that {@code offered} equals the lines of the named file. {@code -Dupdate.docs} adds new
   * lines to the file, and nothing removes a line.
   */
  public static void assertKept(String name, Stream<String> offered) throws IOException {
    Path file = Path.of("src/test/released", name);
    SortedSet<String> now = offered.collect(Collectors.toCollection(TreeSet::new));
    assertThat(Files.readAllLines(file).stream().filter(line -> !now.contains(line)))
        .as("what was released and is now gone")
        .isEmpty();
    if (Boolean.getBoolean("update.docs")) {
      Files.write(file, now);
    }
    Set<String> released = Set.copyOf(Files.readAllLines(file));
    assertThat(now.stream().filter(line -> !released.contains(line)))
        .as("what is new, and will have to be kept once -Dupdate.docs has recorded it")
        .isEmpty();
  }

  /**
   * Returns the public API of the class's package, with a line for each type, interface and member.
   */
  public static Stream<String> publicApiOfPackage(Class<?> member) throws IOException {
    String name = member.getPackageName();
    List<String> lines = new ArrayList<>();
    for (String file :
        Path.of("target/classes", name.split("\\."))
            .toFile()
            .list((directory, each) -> each.endsWith(".class"))) {
      try {
        signaturesOf(Class.forName(name + "." + file.replace(".class", ""))).forEach(lines::add);
      } catch (ClassNotFoundException e) {
        throw new LinkageError(file, e);
      }
    }
    return lines.stream().map(line -> line.replace(name + ".", "").replace("java.lang.", ""));
  }

  private static Stream<String> signaturesOf(Class<?> type) {
    if (!Modifier.isPublic(type.getModifiers())) {
      return Stream.of();
    }
    return Stream.of(
            Stream.of(type.toGenericString()),
            Stream.of(type.getGenericInterfaces())
                .map(parent -> type.getName() + " is a " + parent.getTypeName()),
            Stream.of(type.getConstructors()).map(Constructor::toGenericString),
            Stream.of(type.getFields()).map(java.lang.reflect.Field::toGenericString),
            Stream.of(type.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()) && !method.isSynthetic())
                .map(
                    method ->
                        method.toGenericString()
                            + (method.getDefaultValue() == null
                                ? ""
                                : " = "
                                    + Arrays.deepToString(
                                        new Object[] {method.getDefaultValue()}))))
        .flatMap(signatures -> signatures);
  }
}
