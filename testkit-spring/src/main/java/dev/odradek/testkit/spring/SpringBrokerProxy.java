package dev.odradek.testkit.spring;

import static java.util.Objects.requireNonNull;

import dev.odradek.testkit.EmbeddedBroker;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.core.BrokerAddress;
import org.springframework.util.ClassUtils;

/**
 * Presents a broker as one of Spring's two broker classes, which tests inject or cast to for
 * methods such as {@code doWithAdmin}. The subclasses are made at run time, because
 * spring-kafka-test 4 has only one of the classes, and neither loads in a project that excludes
 * Apache Kafka's server.
 */
record SpringBrokerProxy(OdradekKafkaBroker broker) implements MethodInterceptor {
  private static final String KRAFT = "org.springframework.kafka.test.EmbeddedKafkaKraftBroker";
  private static final String ZOOKEEPER = "org.springframework.kafka.test.EmbeddedKafkaZKBroker";

  /** Those of Spring's broker classes that can be loaded. */
  static final List<Class<?>> TYPES =
      Stream.of(KRAFT, ZOOKEEPER).flatMap(name -> load(name).stream()).toList();

  private static Optional<Class<?>> load(String name) {
    try {
      Class<?> type = Class.forName(name);
      // Listing the methods loads the classes of Apache Kafka that they name.
      var unused = type.getDeclaredMethods();
      return Optional.of(type);
    } catch (ClassNotFoundException | LinkageError e) {
      return Optional.empty();
    }
  }

  /** Returns a proxy, or the broker itself if Spring's class cannot be loaded. */
  static EmbeddedKafkaBroker resembling(boolean isKraft, OdradekKafkaBroker broker) {
    return TYPES.stream()
        .filter(type -> type.getName().equals(isKraft ? KRAFT : ZOOKEEPER))
        .map(type -> of(type, broker))
        .findAny()
        .orElse(broker);
  }

  static EmbeddedKafkaBroker of(Class<?> type, OdradekKafkaBroker broker) {
    var factory = new ProxyFactory();
    factory.setTargetClass(type);
    factory.setProxyTargetClass(true);
    factory.setOpaque(true);
    factory.addAdvice(new SpringBrokerProxy(broker));
    return (EmbeddedKafkaBroker) factory.getProxy(type.getClassLoader());
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Method method = call.getMethod();
    Method own =
        ClassUtils.getMethodIfAvailable(
            OdradekKafkaBroker.class, method.getName(), method.getParameterTypes());
    Object result =
        own == null
            ? invokeMissing(method.getName(), call.getArguments())
            : AopUtils.invokeJoinpointUsingReflection(broker, own, call.getArguments());
    return broker.equals(result) ? ((ProxyMethodInvocation) call).getProxy() : result;
  }

  private @Nullable Object invokeMissing(String method, @Nullable Object[] arguments) {
    return switch (method) {
      case "getBrokerAddresses" -> addresses().toArray(BrokerAddress[]::new);
      case "getBrokerAddress" -> addresses().get((int) requireNonNull(arguments[0]));
      case "bounce" -> {
        int index = addresses().indexOf(arguments[0]);
        if (index >= 0 && brokerAt(index).isRunning()) {
          brokerAt(index).stop();
        }
        yield null;
      }
      case "restart" -> {
        EmbeddedBroker stopped = brokerAt((int) requireNonNull(arguments[0]));
        if (!stopped.isRunning()) {
          stopped.restart();
        }
        yield null;
      }
      case "zkPort", "setZkPort", "zkConnectionTimeout", "zkSessionTimeout" -> broker;
      default ->
          throw new UnsupportedOperationException(
              method
                  + "() needs ZooKeeper or Apache Kafka's own server, and Odradek runs neither. To"
                  + " stop, start or inspect brokers, inject dev.odradek.testkit.EmbeddedCluster.");
    };
  }

  private EmbeddedBroker brokerAt(int index) {
    return broker.cluster().brokers().get(index);
  }

  private List<BrokerAddress> addresses() {
    return Stream.of(broker.getBrokersAsString().split(","))
        .map(BrokerAddress::fromAddress)
        .toList();
  }
}
