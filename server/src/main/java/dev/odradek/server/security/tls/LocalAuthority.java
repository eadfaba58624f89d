package dev.odradek.server.security.tls;

import static dev.odradek.platform.UserText.quote;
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
 * A certificate authority in a folder, for development and tests. Java has no API that signs a
 * certificate, so it runs {@code keytool}.
 */
public record LocalAuthority(Disk disk, Path folder) {
  /** The file's permissions guard it, and a key store has to have a password. */
  private static final String PASSWORD = "odradek";

  private static final String AUTHORITY = "authority";

  /** What clients have to trust, in PEM. */
  public Path certificate() {
    return folder.resolve("ca.pem");
  }

  private Path store() {
    return folder.resolve("tls-authority.jks");
  }

  /**
   * Gives a PEM file with a key, and a certificate for the hosts. It makes only what is missing.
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
      disk.createFolder(folder);
      makeUnlessStored(
          AUTHORITY,
          "-dname",
          "CN=Odradek local authority " + UUID.randomUUID(),
          "-ext",
          "bc:c=ca:true",
          "-ext",
          "ku:c=keyCertSign");
      makeUnlessStored(
          names,
          "-dname",
          "CN=odradek",
          "-signer",
          AUTHORITY,
          "-ext",
          "san=" + names,
          "-ext",
          "eku=serverAuth,clientAuth");
      KeyStore keys = load();
      disk.replace(
          certificate(),
          Pem.print("CERTIFICATE", keys.getCertificate(AUTHORITY).getEncoded()).getBytes(UTF_8));
      Path file = folder.resolve("tls-broker.pem");
      disk.replaceSecret(
          file,
          (Pem.print("PRIVATE KEY", keys.getKey(names, PASSWORD.toCharArray()).getEncoded())
                  + Pem.print("CERTIFICATE", keys.getCertificate(names).getEncoded()))
              .getBytes(UTF_8));
      return file;
    } catch (GeneralSecurityException e) {
      throw new IOException(store() + " is damaged, and has to be deleted", e);
    }
  }

  private KeyStore load() throws GeneralSecurityException, IOException {
    var keys = KeyStore.getInstance("JKS");
    if (disk.exists(store())) {
      keys.load(new ByteArrayInputStream(disk.readAll(store())), PASSWORD.toCharArray());
    } else { // keytool would make the file readable by all.
      keys.load(null, null);
      var empty = new ByteArrayOutputStream();
      keys.store(empty, PASSWORD.toCharArray());
      disk.replaceSecret(store(), empty.toByteArray());
    }
    return keys;
  }

  private void makeUnlessStored(String alias, String... options)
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
                store().toString(),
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
