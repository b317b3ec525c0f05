<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.klaimflow</groupId>
    <artifactId>klaimflow-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>klaimflow-benchmark</artifactId>
  <packaging>pom</packaging>
  <description>The benchmark. Each peer is a module of its own, so that it has a class path of its own.</description>

  <modules>
    <module>harness</module>
    <module>dbos</module>
    <module>flink</module>
  </modules>

  <!-- Selecting a project does not select its modules, but it can select what it depends on. -->
  <dependencies>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-benchmark-harness</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-benchmark-dbos</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-benchmark-flink</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
