package dev.odradek.server.security.tls;

import static dev.odradek.platform.Sanitizer.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.odradek.platform.Disk;
import dev.odradek.platform.StartupException;
import io.netty.util.NetUtil;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.UUID;

/**
 * A certificate authority in a directory, for development and tests. It runs {@code keytool},
 * because Java has no API that signs a certificate.
 */
public record DevCertificateAuthority(Disk disk, Path directory) {
  /**
   * A key store has to have a password. This one is no secret: the file's permissions protect the
   * keys.
   */
  private static final String PASSWORD = "odradek";

  private static final String AUTHORITY_ALIAS = "authority";

  /** Returns the PEM file with the authority's certificate, which clients have to trust. */
  public Path certificate() {
    return directory.resolve("ca.pem");
  }

  private Path keyStoreFile() {
    return directory.resolve("tls-authority.jks");
  }

  /**
   * Returns a PEM file with a private key and a certificate for the hosts. The authority and the
   * certificate are generated only if the key store does not have them yet.
   */
  public Path issue(List<String> hosts) throws IOException {
    String names =
        hosts.stream()
            .distinct()
            .map(
                host ->
                    (NetUtil.createByteArrayFromIpAddressString(host) == null ? "dns:" : "ip:")
                        + host)
            .collect(joining(","));
    try {
      disk.createDirectory(directory);
      generateIfAbsent(
          AUTHORITY_ALIAS,
          "-dname",
          "CN=Odradek local authority " + UUID.randomUUID(),
          "-ext",
          "bc:c=ca:true",
          "-ext",
          "ku:c=keyCertSign");
      generateIfAbsent(
          names,
          "-dname",
          "CN=odradek",
          "-signer",
          AUTHORITY_ALIAS,
          "-ext",
          "san=" + names,
          "-ext",
          "eku=serverAuth,clientAuth");
      KeyStore keys = load();
      disk.replace(
          certificate(),
          Pem.encode("CERTIFICATE", keys.getCertificate(AUTHORITY_ALIAS).getEncoded())
              .getBytes(UTF_8));
      Path file = directory.resolve("tls-broker.pem");
      disk.replaceSecret(
          file,
          (Pem.encode("PRIVATE KEY", keys.getKey(names, PASSWORD.toCharArray()).getEncoded())
                  + Pem.encode("CERTIFICATE", keys.getCertificate(names).getEncoded()))
              .getBytes(UTF_8));
      return file;
    } catch (GeneralSecurityException e) {
      throw new IOException(keyStoreFile() + " is damaged, and has to be deleted", e);
    }
  }

  private KeyStore load() throws GeneralSecurityException, IOException {
    var keys = KeyStore.getInstance("JKS");
    if (disk.exists(keyStoreFile())) {
      keys.load(new ByteArrayInputStream(disk.readAll(keyStoreFile())), PASSWORD.toCharArray());
    } else { // Create the file here, because keytool would make it readable by everyone.
      keys.load(null, null);
      var empty = new ByteArrayOutputStream();
      keys.store(empty, PASSWORD.toCharArray());
      disk.replaceSecret(keyStoreFile(), empty.toByteArray());
    }
    return keys;
  }

  private void generateIfAbsent(String alias, String... options)
      throws GeneralSecurityException, IOException {
    if (load().containsAlias(alias)) {
      return;
    }
    var command =
        new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command
        .command()
        .addAll(
            List.of(
                "-J-XX:TieredStopAtLevel=1 -genkeypair -keyalg EC -startdate -1d -validity 3650"
                    .split(" ")));
    command
        .command()
        .addAll(
            List.of(
                "-keystore",
                keyStoreFile().toString(),
                "-storepass",
                PASSWORD,
                "-keypass",
                PASSWORD,
                "-alias",
                alias));
    command.command().addAll(List.of(options));
    Process keytool = command.redirectErrorStream(true).start();
    keytool.getOutputStream().close();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    if (keytool.onExit().join().exitValue() != 0) {
      throw new StartupException(
          "keytool cannot make a certificate for %s: %s. Check the hosts in listeners and advertised.listeners."
              .formatted(quote(alias), quote(output.strip())));
    }
  }
}
