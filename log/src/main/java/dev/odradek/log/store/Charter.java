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
 * What a folder has been formatted with. It stands in {@code meta.properties} until a broker first
 * uses the folder.
 *
 * @param credentials each under its mechanism, a dot and its user
 */
public record Charter(String clusterId, Map<String, String> credentials) {
  static final String UNUSED = "odradek.unused";
  private static final String CREDENTIAL = "odradek.credential.";

  /**
   * Empty unless the folder is formatted and unused. One that cannot be read is reported when it is
   * opened.
   */
  public static Optional<Charter> in(Disk disk, Path folder) {
    try {
      Properties stored = DataFolder.identityIn(disk, folder);
      return !stored.containsKey(UNUSED)
          ? Optional.empty()
          : Optional.of(
              new Charter(
                  stored.getProperty("cluster.id", "").strip(),
                  stored.stringPropertyNames().stream()
                      .filter(key -> key.startsWith(CREDENTIAL))
                      .collect(
                          toMap(key -> key.substring(CREDENTIAL.length()), stored::getProperty))));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  public void writeTo(Disk disk, Path folder) throws IOException {
    var stored = new Properties();
    stored.putAll(
        Map.of(
            "version",
            "1",
            "odradek.format",
            String.valueOf(DataFolder.FORMAT),
            UNUSED,
            "true",
            "cluster.id",
            clusterId));
    credentials.forEach((name, credential) -> stored.put(CREDENTIAL + name, credential));
    var text = new ByteArrayOutputStream();
    stored.store(text, null);
    Path file = folder.resolve(DataFolder.IDENTITY_FILE);
    if (credentials.isEmpty()) {
      disk.replace(file, text.toByteArray());
    } else {
      disk.replaceSecret(file, text.toByteArray());
    }
  }
}
