package dev.odradek.log.store;

import static java.util.stream.Collectors.toMap;

import dev.odradek.platform.Disk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/**
 * The cluster id and SCRAM credentials with which a log directory was formatted. They stay in its
 * {@code meta.properties} until a broker first uses the directory.
 *
 * @param credentials the SCRAM credentials, each under the key {@code <mechanism>.<user>}
 */
public record BootstrapMetadata(String clusterId, Map<String, String> credentials) {
  static final String UNUSED_KEY = "odradek.unused";
  private static final String CREDENTIAL_PREFIX = "odradek.credential.";

  /**
   * Returns empty unless the directory is formatted and unused. A file that cannot be read is
   * reported later, when the directory is opened.
   */
  public static Optional<BootstrapMetadata> readFrom(Disk disk, Path logDir) {
    try {
      Properties stored = LockedLogDir.readMetaProperties(disk, logDir);
      return !stored.containsKey(UNUSED_KEY)
          ? Optional.empty()
          : Optional.of(
              new BootstrapMetadata(
                  stored.getProperty("cluster.id", "").strip(),
                  stored.stringPropertyNames().stream()
                      .filter(key -> key.startsWith(CREDENTIAL_PREFIX))
                      .collect(
                          toMap(
                              key -> key.substring(CREDENTIAL_PREFIX.length()),
                              stored::getProperty))));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  public void writeTo(Disk disk, Path logDir) throws IOException {
    var stored = new Properties();
    stored.putAll(
        Map.of(
            "version",
            "1",
            "odradek.format",
            String.valueOf(LockedLogDir.FORMAT),
            UNUSED_KEY,
            "true",
            "cluster.id",
            clusterId));
    credentials.forEach((name, credential) -> stored.put(CREDENTIAL_PREFIX + name, credential));
    var text = new ByteArrayOutputStream();
    stored.store(text, null);
    Path file = logDir.resolve(LockedLogDir.META_PROPERTIES);
    if (credentials.isEmpty()) {
      disk.replace(file, text.toByteArray());
    } else {
      disk.replaceSecret(file, text.toByteArray());
    }
  }
}
