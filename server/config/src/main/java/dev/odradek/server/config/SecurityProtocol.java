package dev.odradek.server.config;

/** A listener's security protocol. */
public enum SecurityProtocol {
  PLAINTEXT,
  SSL,
  SASL_PLAINTEXT,
  SASL_SSL;

  public static SecurityProtocol of(boolean hasTls, boolean hasSasl) {
    return hasSasl ? (hasTls ? SASL_SSL : SASL_PLAINTEXT) : (hasTls ? SSL : PLAINTEXT);
  }

  public boolean hasTls() {
    return this == SSL || this == SASL_SSL;
  }

  public boolean hasSasl() {
    return this == SASL_PLAINTEXT || this == SASL_SSL;
  }
}
