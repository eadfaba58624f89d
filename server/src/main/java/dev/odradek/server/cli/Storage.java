package dev.odradek.server.cli;

import static dev.odradek.platform.UserText.quote;

import dev.odradek.log.store.Charter;
import dev.odradek.log.store.DataFolder;
import dev.odradek.metadata.settings.ConfigKey;
import dev.odradek.platform.Disk;
import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.protocol.Uuid;
import dev.odradek.server.settings.BrokerConfigKeys;
import dev.odradek.server.settings.BrokerSettings;
import dev.odradek.server.settings.SettingsFile;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * {@code bin/kafka-storage.sh}. No folder needs formatting, but start scripts that do it get what
 * they rely on.
 */
public final class Storage {
  private static final String USAGE =
      """
      Usage: kafka-storage.sh random-uuid
             kafka-storage.sh format --cluster-id ID --config FILE [--ignore-formatted] [--add-scram 'SCRAM-SHA-256=[name=N,password=P]']...
             kafka-storage.sh info --config FILE""";

  private final Disk disk = new LocalDisk();
  private final Map<String, String> credentials = new HashMap<>();
  private @Nullable String clusterId;
  private @Nullable BrokerSettings settings;
  private boolean skipsFormatted;

  private Storage(Arguments arguments) {
    while (arguments.hasNext()) {
      String flag = arguments.next();
      switch (flag) {
        case "--cluster-id", "-t" -> clusterId = arguments.value();
        case "--config", "-c" ->
            settings = new BrokerSettings(SettingsFile.read(new File(arguments.value())));
        case "--ignore-formatted", "-g" -> skipsFormatted = arguments.isOn();
        case "--add-scram", "-S" -> credentials.putAll(ScramArgument.parse(arguments.value()));
        // The settings name the voters, and a quorum has no other members.
        case "--standalone", "-s", "--no-initial-controllers", "-N" -> arguments.isOn();
        case "--initial-controllers", "-I", "--release-version", "-r", "--feature", "-f" ->
            System.err.println(
                flag + " " + quote(arguments.value()) + " has no effect in Odradek.");
        default -> throw arguments.unknown();
      }
    }
  }

  public static void main(String[] words) {
    Launch.guard(
        USAGE,
        () -> {
          var arguments = new Arguments(words);
          switch (arguments.hasNext() ? arguments.next() : "") {
            case "random-uuid" -> System.out.println(Uuid.random());
            case "format" -> new Storage(arguments).format();
            case "info" -> new Storage(arguments).info();
            case "--help", "-h" -> System.out.println(USAGE);
            default -> throw new UsageException("Name a command: random-uuid, format or info.");
          }
        });
  }

  private List<Path> folders() {
    if (settings == null) {
      throw new UsageException("Name the broker's settings file with --config.");
    }
    return settings.allFolders();
  }

  private void format() {
    ConfigKey<?> form = BrokerConfigKeys.CLUSTER_ID;
    if (clusterId == null || form.type().parser().parse(clusterId) == null) {
      throw new UsageException(
          "format needs --cluster-id with "
              + form.type().description()
              + ", such as random-uuid gives.");
    }
    List<Path> formatted =
        folders().stream().filter(folder -> clusterIdIn(folder) != null).toList();
    if (!formatted.isEmpty() && !skipsFormatted) {
      throw new StartupException(
          "The data folder %s is already formatted. Nothing was changed. Add --ignore-formatted to leave it as it is."
              .formatted(formatted.get(0)));
    }
    for (Path folder : folders()) {
      if (formatted.contains(folder)) {
        System.out.println(folder + " is already formatted.");
        continue;
      }
      try (Closeable lock = DataFolder.lock(disk, folder)) {
        new Charter(clusterId, credentials).writeTo(disk, folder);
        System.out.println("Formatting " + folder + " for cluster " + clusterId + ".");
      } catch (IOException e) {
        throw DataFolder.unusable(folder, e);
      }
    }
  }

  /** Scripts take a failure to mean that they should format. */
  private void info() {
    for (Path folder : folders()) {
      String id = clusterIdIn(folder);
      if (id == null) {
        throw new StartupException(folder + " is not formatted.");
      }
      System.out.println(folder + " is formatted for cluster " + id + ".");
    }
  }

  private @Nullable String clusterIdIn(Path folder) {
    try {
      DataFolder.refuseIfForeign(disk, folder);
      return DataFolder.identityIn(disk, folder).getProperty("cluster.id");
    } catch (IOException e) {
      throw DataFolder.unusable(folder, e);
    }
  }
}
