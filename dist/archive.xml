<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <fileSets>
    <fileSet>
      <directory>../bin</directory>
      <outputDirectory>bin</outputDirectory>
      <fileMode>755</fileMode>
      <directoryMode>755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>config/**</include>
        <include>docs/**</include>
        <include>docker/compose/**</include>
        <include>LICENSE</include>
        <include>README.md</include>
      </includes>
      <fileMode>644</fileMode>
      <directoryMode>755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>licenses</directory>
      <outputDirectory>licenses</outputDirectory>
      <fileMode>644</fileMode>
      <directoryMode>755</directoryMode>
    </fileSet>
    <fileSet>
      <directory>target/licenses</directory>
      <includes>
        <include>**/*LICENSE*</include>
        <include>**/*NOTICE*</include>
      </includes>
      <outputDirectory>licenses</outputDirectory>
      <fileMode>644</fileMode>
      <directoryMode>755</directoryMode>
    </fileSet>
  </fileSets>

  <files>
    <file>
      <!-- Where Kafka 3's quick start looks. -->
      <source>../config/server.properties</source>
      <outputDirectory>config/kraft</outputDirectory>
      <fileMode>644</fileMode>
    </file>
  </files>

  <!-- The two share lib/. Each one's manifest names the jars that it loads from there. -->
  <dependencySets>
    <dependencySet>
      <includes>
        <include>dev.odradek:odradek-server</include>
        <include>dev.odradek:odradek-tools</include>
      </includes>
      <outputFileNameMapping>${artifact.artifactId}.jar</outputFileNameMapping>
      <useProjectArtifact>false</useProjectArtifact>
      <fileMode>644</fileMode>
    </dependencySet>
    <dependencySet>
      <excludes>
        <exclude>dev.odradek:odradek-server</exclude>
        <exclude>dev.odradek:odradek-tools</exclude>
      </excludes>
      <outputDirectory>lib</outputDirectory>
      <outputFileNameMapping>${artifact.artifactId}-${artifact.baseVersion}.jar</outputFileNameMapping>
      <useProjectArtifact>false</useProjectArtifact>
      <fileMode>644</fileMode>
      <directoryMode>755</directoryMode>
    </dependencySet>
  </dependencySets>
</assembly>
