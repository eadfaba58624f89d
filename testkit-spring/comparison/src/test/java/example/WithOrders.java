package example;

import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.core.annotation.AliasFor;
import org.springframework.kafka.test.context.EmbeddedKafka;

@Inherited
@Retention(RetentionPolicy.RUNTIME)
@SpringBootTest(
    classes = Shop.class,
    properties = {"topic=orders", "hours=5", "spring.kafka.producer.transaction-id-prefix=shop-"})
@EmbeddedKafka(
    topics = {"${topic}", "orders"},
    bootstrapServersProperty = "",
    brokerPropertiesLocation = "classpath:broker.properties",
    brokerProperties = {
      "",
      "broker.id=0",
      "message.max.bytes = 3000",
      "auto.create.topics.enabled=false",
      "port=1",
      "log.dir=target/kafka",
      "transaction.state.log.replication.factor=1",
      "transaction.state.log.min.isr=1",
      "transaction.state.log.num.partitions=1",
      "offsets.topic.num.partitions=1"
    })
@interface WithOrders {
  @AliasFor(annotation = EmbeddedKafka.class)
  int partitions();
}
