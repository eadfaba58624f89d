package dev.odradek.compat.everyclient;

import static org.assertj.core.api.Assertions.assertThat;

import dev.odradek.compat.DiffersFromKafka;
import dev.odradek.compat.SecuredMode;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs the scenarios with several versions of kafka-clients, each in its own class loader. The
 * build fetches the jars.
 */
@DiffersFromKafka
class JavaClientsTest extends ClientScenarios {
  private static final Path JARS = Path.of("target/java-clients");

  /** Exposes the whole test class path except the current kafka-clients and its LZ4. */
  private static final class WithoutKafka extends ClassLoader {
    WithoutKafka() {
      super(JavaClientsTest.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.startsWith("org.apache.kafka.")
          || name.startsWith("net.jpountz.")
          || name.contains("IsolatedJavaClient")) {
        throw new ClassNotFoundException(name);
      }
      return super.loadClass(name, resolve);
    }

    @Override
    public URL getResource(String name) {
      return null;
    }
  }

  static List<ClientUnderTest> subjects() throws Exception {
    List<String> beforeZstd = ALL_CODECS.subList(0, 4);
    // Version 0.9 is skipped in secured mode, because its only SASL mechanism is Kerberos.
    return Stream.of(
            subject("0.9.0.1", "lz4-1.2.0", beforeZstd),
            subject("0.10.2.2", "lz4-1.3.0", beforeZstd),
            subject("0.11.0.3", "lz4-1.3.0", beforeZstd),
            subject("1.1.1", "lz4-java", beforeZstd),
            subject("2.8.2", "lz4-java", ALL_CODECS),
            subject(System.getProperty("kafka3.version"), "lz4-java", ALL_CODECS),
            subject(System.getProperty("client.version"), "lz4-java", ALL_CODECS))
        .skip(SecuredMode.IS_ON ? 1 : 0)
        .toList();
  }

  static List<ClientUnderTest> transactionalSubjects() throws Exception {
    return subjects().stream().filter(subject -> subject.name().compareTo("2.8") > 0).toList();
  }

  private static ClientUnderTest subject(String version, String lz4, List<String> codecs)
      throws Exception {
    URL[] path = {
      JARS.resolve("kafka-clients-" + version + ".jar").toUri().toURL(),
      lz4.equals("lz4-java")
          ? net.jpountz.lz4.LZ4Factory.class.getProtectionDomain().getCodeSource().getLocation()
          : JARS.resolve(lz4 + ".jar").toUri().toURL(),
      ClientDriver.class.getProtectionDomain().getCodeSource().getLocation()
    };
    var loader = new URLClassLoader(path, new WithoutKafka());
    assertThat(
            loader
                .loadClass(
                    "org.apache.kafka.common.utils."
                        + (version.startsWith("4") ? "internals." : "")
                        + "AppInfoParser")
                .getMethod("getVersion")
                .invoke(null))
        .isEqualTo(version);
    Object client =
        loader.loadClass(IsolatedJavaClient.class.getName()).getConstructor().newInstance();
    // Clients load their default partitioner and assignors through the context class loader.
    java.lang.reflect.InvocationHandler inLoader =
        (proxy, method, arguments) -> {
          ClassLoader usual = Thread.currentThread().getContextClassLoader();
          Thread.currentThread().setContextClassLoader(loader);
          try {
            return method.invoke(client, arguments);
          } finally {
            Thread.currentThread().setContextClassLoader(usual);
          }
        };
    return new ClientUnderTest(
        version,
        (ClientDriver)
            java.lang.reflect.Proxy.newProxyInstance(
                loader, new Class<?>[] {ClientDriver.class}, inLoader),
        codecs,
        ALL_CODECS);
  }
}
