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
final class IsolatingClassLoader extends URLClassLoader {
  static final Duration DEFAULT_WAIT = Duration.ofSeconds(30);

  private static final String EMBEDDED_DIR = "META-INF/odradek/";
  private static final String BUILDER_CLASS = "dev.odradek.testkit.engine.LabBuilder";
  private static final ClassLoader USER_LOADER = IsolatingClassLoader.class.getClassLoader();

  static {
    registerAsParallelCapable();
  }

  /** One for the JVM, so that every cluster after the first finds its code compiled. */
  private static final IsolatingClassLoader INSTANCE = new IsolatingClassLoader();

  /** Without it, the copy in the folder logs through the JDK. */
  private final boolean userHasSlf4j =
      USER_LOADER.getResource("org/slf4j/LoggerFactory.class") != null;

  private IsolatingClassLoader() {
    super("odradek", new URL[] {embeddedDirUrl()}, getPlatformClassLoader());
  }

  private static URL embeddedDirUrl() {
    // Found by a file, because a jar need not list its folders.
    String file = BUILDER_CLASS.replace('.', '/') + ".class";
    String found =
        requireNonNull(
                USER_LOADER.getResource(EMBEDDED_DIR + file),
                "The testkit's jar lacks " + EMBEDDED_DIR)
            .toString();
    try {
      return URI.create(found.substring(0, found.length() - file.length())).toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }

  static EmbeddedCluster.Builder newBuilder() {
    try {
      return INSTANCE
          .loadClass(BUILDER_CLASS)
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
                .equals(IsolatingClassLoader.class.getPackageName())
            || (userHasSlf4j && name.startsWith("org.slf4j."));
    return isShared ? USER_LOADER.loadClass(name) : super.loadClass(name, resolve);
  }
}
