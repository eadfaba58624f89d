package dev.odradek.testkit;

import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;

/**
 * Loads the broker and its libraries from a folder inside the testkit's jar, where no class path
 * looks. Of the user's classes they see only this package and SLF4J, so no version can clash.
 */
final class Isolation extends URLClassLoader {
  static final Duration USUAL_WAIT = Duration.ofSeconds(30);

  private static final String FOLDER = "META-INF/odradek/";
  private static final String ENTRANCE = "dev.odradek.testkit.engine.LabBuilder";
  private static final ClassLoader USERS = Isolation.class.getClassLoader();

  static {
    registerAsParallelCapable();
  }

  /** One for the JVM, so that every cluster after the first finds its code compiled. */
  private static final Isolation LOADER = new Isolation();

  /** Without it, the copy in the folder logs through the JDK. */
  private final boolean hasUsersSlf4j = USERS.getResource("org/slf4j/LoggerFactory.class") != null;

  private Isolation() {
    super("odradek", new URL[] {folder()}, getPlatformClassLoader());
  }

  private static URL folder() {
    // Found by a file, because a jar need not list its folders.
    String file = ENTRANCE.replace('.', '/') + ".class";
    String found =
        requireNonNull(USERS.getResource(FOLDER + file), "The testkit's jar lacks " + FOLDER)
            .toString();
    try {
      return URI.create(found.substring(0, found.length() - file.length())).toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }

  static EmbeddedCluster.Builder newBuilder() {
    try {
      return LOADER
          .loadClass(ENTRANCE)
          .asSubclass(EmbeddedCluster.Builder.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The testkit's jar is damaged", e);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    boolean isShared =
        name.substring(0, Math.max(0, name.lastIndexOf('.')))
                .equals(Isolation.class.getPackageName())
            || (hasUsersSlf4j && name.startsWith("org.slf4j."));
    return isShared ? USERS.loadClass(name) : super.loadClass(name, resolve);
  }
}
