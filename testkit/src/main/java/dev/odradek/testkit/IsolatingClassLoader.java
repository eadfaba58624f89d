package dev.odradek.testkit;

import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/**
 * Loads the broker and its libraries from a directory inside the testkit's jar, which is on no
 * class path. Of the user's classes they see only this package and SLF4J, so they cannot clash with
 * the user's versions of Kafka, Netty or Jackson.
 */
final class IsolatingClassLoader extends URLClassLoader {
  static final Duration DEFAULT_WAIT = Duration.ofSeconds(30);

  private static final String EMBEDDED_DIR = "META-INF/odradek/";
  private static final String BUILDER_CLASS = "dev.odradek.testkit.engine.EmbeddedClusterBuilder";
  private static final ClassLoader USER_LOADER = IsolatingClassLoader.class.getClassLoader();

  static {
    registerAsParallelCapable();
  }

  /**
   * The JVM has one loader, so that every cluster after the first reuses the loaded and compiled
   * classes.
   */
  private static final IsolatingClassLoader INSTANCE = new IsolatingClassLoader();

  /**
   * If the user has no SLF4J, the embedded copy is used, which logs through {@code
   * java.util.logging}.
   */
  private final boolean userHasSlf4j =
      USER_LOADER.getResource("org/slf4j/LoggerFactory.class") != null;

  /**
   * The parent is never asked for these, because the platform class loader also returns the classes
   * of every module on the module path, such as the user's Netty.
   */
  private final Set<String> modulePathPackages = modulePathPackages();

  private IsolatingClassLoader() {
    super("odradek", new URL[] {embeddedDirUrl()}, getPlatformClassLoader());
  }

  private static Set<String> modulePathPackages() {
    Set<String> packages = new HashSet<>();
    for (Module module : ModuleLayer.boot().modules()) {
      ClassLoader loader = module.getClassLoader();
      if (loader != null && loader != getPlatformClassLoader()) {
        packages.addAll(module.getPackages());
      }
    }
    return packages;
  }

  private static URL embeddedDirUrl() {
    // Look up a file and cut off its name, because a jar need not have entries for its directories.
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
    String packageName = name.substring(0, Math.max(0, name.lastIndexOf('.')));
    if (packageName.equals(IsolatingClassLoader.class.getPackageName())
        || (userHasSlf4j && name.startsWith("org.slf4j."))) {
      return USER_LOADER.loadClass(name);
    }
    if (!modulePathPackages.contains(packageName)) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }
}
