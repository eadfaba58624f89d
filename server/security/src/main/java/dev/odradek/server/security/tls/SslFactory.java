package dev.odradek.server.security.tls;

import static dev.odradek.platform.Sanitizer.quote;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_CIPHER_SUITES;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_CLIENT_AUTH;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_ENABLED_PROTOCOLS;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM;
import static dev.odradek.server.config.SecurityConfigKeys.SSL_SECURE_RANDOM_IMPLEMENTATION;

import dev.odradek.metadata.config.Config;
import dev.odradek.metadata.config.ConfigException;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandler;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One listener's TLS, for those who connect to it and for connecting to its like on other brokers.
 */
public final class SslFactory {
  private static final Logger LOG = LoggerFactory.getLogger(SslFactory.class);

  /** Netty's own ten seconds are too few for another broker on a starved machine. */
  private static final long HANDSHAKE_TIMEOUT_MS = 60_000;

  private record Contexts(KeyStores keyStores, SslContext server, SslContext client) {}

  private final String listener;
  private final ClientAuth clientAuth;
  private volatile Contexts contexts;
  private @Nullable String lastLoggedError;

  /** Throws {@link ConfigException} if the settings give no working TLS. */
  public SslFactory(String listener, boolean hasSasl, Config config) {
    this.listener = listener;
    clientAuth =
        switch ((hasSasl ? config.prefixedOnly() : config).get(SSL_CLIENT_AUTH)) {
          case "required" -> ClientAuth.REQUIRE;
          case "requested" -> ClientAuth.OPTIONAL;
          default -> ClientAuth.NONE;
        };
    contexts = build(new KeyStores(config), config);
  }

  private Contexts build(KeyStores keyStores, Config config) {
    if (clientAuth != ClientAuth.NONE
        && !keyStores.hasTrustStore()
        && System.getProperty("javax.net.ssl.trustStore") == null) {
      throw config.invalid(
          SSL_CLIENT_AUTH,
          "would take a certificate from any public authority. Name yours in ssl.truststore.location.");
    }
    try {
      KeyManagerFactory keys = keyStores.keyManagers();
      TrustManagerFactory trust = keyStores.trustManagers();
      String identification = config.get(SSL_ENDPOINT_IDENTIFICATION_ALGORITHM);
      var built =
          new Contexts(
              keyStores,
              buildContext(
                  SslContextBuilder.forServer(keys).trustManager(trust).clientAuth(clientAuth),
                  config),
              buildContext(
                  SslContextBuilder.forClient()
                      .keyManager(keys)
                      .trustManager(trust)
                      .endpointIdentificationAlgorithm(identification.isEmpty() ? null : "HTTPS"),
                  config));
      built
          .server
          .newEngine(ByteBufAllocator.DEFAULT)
          .beginHandshake(); // Only now are the names checked.
      return built;
    } catch (NoSuchAlgorithmException | SSLException | IllegalArgumentException e) {
      throw new ConfigException(
          "The listener %s cannot speak TLS: %s. Check ssl.enabled.protocols, ssl.cipher.suites and the algorithms in ssl.*."
              .formatted(listener, quote(e.getMessage())));
    }
  }

  private static SslContext buildContext(SslContextBuilder builder, Config config)
      throws NoSuchAlgorithmException, SSLException {
    List<String> ciphers = config.get(SSL_CIPHER_SUITES);
    String random = config.find(SSL_SECURE_RANDOM_IMPLEMENTATION);
    return builder
        .sslProvider(SslProvider.JDK)
        .protocols(config.get(SSL_ENABLED_PROTOCOLS))
        .ciphers(
            ciphers.isEmpty()
                ? List.of(SSLContext.getDefault().getDefaultSSLParameters().getCipherSuites())
                : ciphers)
        .secureRandom(random == null ? null : SecureRandom.getInstance(random))
        .build();
  }

  /** Throws {@link ConfigException} if {@link #reload} could not use these. */
  public void validate(Config config) {
    var keyStores = new KeyStores(config);
    if (!keyStores.isSameAs(contexts.keyStores)) {
      build(keyStores, config);
    }
  }

  /** New connections get what the files now hold. While that is unusable, they get what worked. */
  public synchronized void reload(Config config) {
    try {
      var keyStores = new KeyStores(config);
      if (!keyStores.isSameAs(contexts.keyStores)) {
        contexts = build(keyStores, config);
        LOG.info("The listener {} has new certificates", listener);
      }
      lastLoggedError = null;
    } catch (ConfigException e) {
      if (!Objects.equals(lastLoggedError, e.getMessage())) {
        lastLoggedError = e.getMessage();
        LOG.error(
            "The listener {} keeps its old certificates, because {}", listener, lastLoggedError);
      }
    }
  }

  /** The handshake's signatures are made on {@code workers}. Its deadline is the login's. */
  public ChannelHandler newServerHandler(ByteBufAllocator allocator, Executor workers) {
    SslHandler handler = contexts.server.newHandler(allocator, workers);
    handler.setHandshakeTimeoutMillis(0);
    return handler;
  }

  public SslContext serverContext() {
    return contexts.server;
  }

  public ChannelHandler newClientHandler(ByteBufAllocator allocator, String host, int port) {
    SslHandler handler = contexts.client.newHandler(allocator, host, port);
    handler.setHandshakeTimeoutMillis(HANDSHAKE_TIMEOUT_MS);
    return handler;
  }
}
