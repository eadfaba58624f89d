package dev.odradek.server.security.tls;

import static dev.odradek.platform.UserText.quote;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_CIPHER_SUITES;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_CLIENT_AUTH;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_ENABLED_PROTOCOLS;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM;
import static dev.odradek.server.settings.SecurityConfigKeys.SSL_SECURE_RANDOM_IMPLEMENTATION;

import dev.odradek.metadata.settings.Config;
import dev.odradek.metadata.settings.InvalidSettingException;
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
public final class Tls {
  private static final Logger LOG = LoggerFactory.getLogger(Tls.class);

  /** Netty's own ten seconds are too few for another broker on a starved machine. */
  private static final long HANDSHAKE_TIMEOUT_MS = 60_000;

  private record Contexts(Stores stores, SslContext server, SslContext client) {}

  private final String listener;
  private final ClientAuth clientAuth;
  private volatile Contexts contexts;
  private @Nullable String reportedTrouble;

  /** Throws {@link InvalidSettingException} if the settings give no working TLS. */
  public Tls(String listener, boolean hasSasl, Config settings) {
    this.listener = listener;
    clientAuth =
        switch ((hasSasl ? settings.prefixedOnly() : settings).get(SSL_CLIENT_AUTH)) {
          case "required" -> ClientAuth.REQUIRE;
          case "requested" -> ClientAuth.OPTIONAL;
          default -> ClientAuth.NONE;
        };
    contexts = build(new Stores(settings), settings);
  }

  private Contexts build(Stores stores, Config settings) {
    if (clientAuth != ClientAuth.NONE
        && !stores.hasTrust()
        && System.getProperty("javax.net.ssl.trustStore") == null) {
      throw settings.invalid(
          SSL_CLIENT_AUTH,
          "would take a certificate from any public authority. Name yours in ssl.truststore.location.");
    }
    try {
      KeyManagerFactory keys = stores.keys();
      TrustManagerFactory trust = stores.trust();
      String identification = settings.get(SSL_ENDPOINT_IDENTIFICATION_ALGORITHM);
      var built =
          new Contexts(
              stores,
              finish(
                  SslContextBuilder.forServer(keys).trustManager(trust).clientAuth(clientAuth),
                  settings),
              finish(
                  SslContextBuilder.forClient()
                      .keyManager(keys)
                      .trustManager(trust)
                      .endpointIdentificationAlgorithm(identification.isEmpty() ? null : "HTTPS"),
                  settings));
      built
          .server
          .newEngine(ByteBufAllocator.DEFAULT)
          .beginHandshake(); // Only now are the names checked.
      return built;
    } catch (NoSuchAlgorithmException | SSLException | IllegalArgumentException e) {
      throw new InvalidSettingException(
          "The listener %s cannot speak TLS: %s. Check ssl.enabled.protocols, ssl.cipher.suites and the algorithms in ssl.*."
              .formatted(listener, quote(e.getMessage())));
    }
  }

  private static SslContext finish(SslContextBuilder builder, Config settings)
      throws NoSuchAlgorithmException, SSLException {
    List<String> ciphers = settings.get(SSL_CIPHER_SUITES);
    String random = settings.find(SSL_SECURE_RANDOM_IMPLEMENTATION);
    return builder
        .sslProvider(SslProvider.JDK)
        .protocols(settings.get(SSL_ENABLED_PROTOCOLS))
        .ciphers(
            ciphers.isEmpty()
                ? List.of(SSLContext.getDefault().getDefaultSSLParameters().getCipherSuites())
                : ciphers)
        .secureRandom(random == null ? null : SecureRandom.getInstance(random))
        .build();
  }

  /** Throws {@link InvalidSettingException} if {@link #renew} could not use these. */
  public void check(Config settings) {
    var stores = new Stores(settings);
    if (!stores.isSameAs(contexts.stores)) {
      build(stores, settings);
    }
  }

  /** New connections get what the files now hold. While that is unusable, they get what worked. */
  public synchronized void renew(Config settings) {
    try {
      var stores = new Stores(settings);
      if (!stores.isSameAs(contexts.stores)) {
        contexts = build(stores, settings);
        LOG.info("The listener {} has new certificates", listener);
      }
      reportedTrouble = null;
    } catch (InvalidSettingException e) {
      if (!Objects.equals(reportedTrouble, e.getMessage())) {
        reportedTrouble = e.getMessage();
        LOG.error(
            "The listener {} keeps its old certificates, because {}", listener, reportedTrouble);
      }
    }
  }

  /** The handshake's signatures are made on {@code workers}. Its deadline is the login's. */
  public ChannelHandler accept(ByteBufAllocator allocator, Executor workers) {
    SslHandler handler = contexts.server.newHandler(allocator, workers);
    handler.setHandshakeTimeoutMillis(0);
    return handler;
  }

  public SslContext serverContext() {
    return contexts.server;
  }

  public ChannelHandler connect(ByteBufAllocator allocator, String host, int port) {
    SslHandler handler = contexts.client.newHandler(allocator, host, port);
    handler.setHandshakeTimeoutMillis(HANDSHAKE_TIMEOUT_MS);
    return handler;
  }
}
