<?xml version="1.0" encoding="UTF-8"?>
<!-- Gives OldToolsTest the class path of one old release of Apache Kafka. It is not a module. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.odradek</groupId>
  <artifactId>odradek-old-tools</artifactId>
  <version>0</version>

  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_${scala}</artifactId>
      <version>${kafka}</version>
    </dependency>
    <dependency>
      <!-- The 3.4.9 that Kafka 0.10 names cannot connect on Java 17. -->
      <groupId>org.apache.zookeeper</groupId>
      <artifactId>zookeeper</artifactId>
      <version>3.5.9</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
