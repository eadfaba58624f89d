package dev.odradek.server.seed;

import static dev.odradek.platform.Sanitizer.quote;

import dev.odradek.platform.LocalDisk;
import dev.odradek.platform.StartupException;
import dev.odradek.server.jsonl.RecordLine;
import dev.odradek.server.jsonl.RecordLineParser;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the seed files, and reads their records line by line. */
public final class SeedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(SeedFiles.class);
  private static final Pattern SEED_NAME = Pattern.compile("(?is).*\\.(jsonl|ndjson|json)");

  /** A record, and the place in the seeds that it comes from. */
  public record Seed(String file, long lineNumber, String topic, RecordLine line) {
    StartupException rejected(@Nullable String cause) {
      return badLine(file, lineNumber, cause);
    }
  }

  private SeedFiles() {}

  /** Passes each record to the target, or throws {@link StartupException} at the first bad one. */
  public static void read(List<Path> seeds, Consumer<Seed> target) {
    for (Path seed : seeds) {
      try {
        for (Path file : filesOf(seed)) {
          try (InputStream in = new FileInputStream(file.toString())) {
            var isEmpty = new AtomicBoolean(true);
            read(file.toString(), in, target.andThen(each -> isEmpty.set(false)));
            if (isEmpty.get()) {
              LOG.warn("The seed {} has no records", quote(file.toString()));
            }
          }
        }
      } catch (IOException e) {
        throw new StartupException(
            "Cannot read the seed %s: %s. Nothing was written. Check the path and its permissions."
                .formatted(quote(seed.toAbsolutePath().toString()), quote(e.getMessage())),
            e);
      }
    }
  }

  private static List<Path> filesOf(Path seed) throws IOException {
    var disk = new LocalDisk();
    if (!disk.isDirectory(seed)) {
      return List.of(seed);
    }
    List<Path> files = new ArrayList<>();
    for (Path entry : disk.list(seed)) {
      String name = String.valueOf(entry.getFileName());
      // Editors, macOS and Kubernetes put hidden files of their own into a folder.
      if (name.startsWith(".")) {
        continue;
      }
      if (SEED_NAME.matcher(name).matches() && !disk.isDirectory(entry)) {
        files.add(entry);
      } else {
        LOG.warn(
            "{} is left out of the seeds, as it is no .jsonl, .ndjson or .json file",
            quote(entry.toString()));
      }
    }
    if (files.isEmpty()) {
      throw new StartupException(
          "The seed folder %s has no .jsonl, .ndjson or .json file. Add one, or name a file itself."
              .formatted(quote(seed.toString())));
    }
    return files;
  }

  private static void read(String file, InputStream in, Consumer<Seed> target) throws IOException {
    var parser = new RecordLineParser();
    var line = new ByteArrayOutputStream();
    byte[] buffer = new byte[64 << 10];
    long lineNumber = 1;
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      int start = 0;
      for (int end = 0; end <= count; end++) {
        if (end < count && buffer[end] != '\n') {
          continue;
        }
        line.write(buffer, start, end - start);
        start = end + 1;
        if (line.size() > RecordLine.MAX_LINE_BYTES) {
          throw badLine(
              file, lineNumber, "A line may have at most 16 MiB. Put each record on its own.");
        }
        if (end < count) {
          parse(parser, file, lineNumber++, line.toByteArray(), target);
          line.reset();
        }
      }
    }
    parse(parser, file, lineNumber, line.toByteArray(), target);
  }

  private static void parse(
      RecordLineParser parser, String file, long lineNumber, byte[] text, Consumer<Seed> target) {
    try {
      parser.parse(text, line -> target.accept(new Seed(file, lineNumber, topicOf(line), line)));
    } catch (IllegalArgumentException e) {
      throw badLine(file, lineNumber, e.getMessage());
    }
  }

  private static String topicOf(RecordLine line) {
    String topic = line.topic();
    if (topic == null) {
      throw new IllegalArgumentException("The field topic is missing. Give it a value.");
    }
    return topic.strip();
  }

  private static StartupException badLine(String file, long lineNumber, @Nullable String cause) {
    return new StartupException(
        "Line %d of the seed %s is bad, so nothing was written. %s"
            .formatted(lineNumber, quote(file), cause));
  }
}
