<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.klaimflow</groupId>
    <artifactId>klaimflow-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>klaimflow-api</artifactId>
  <description>What Java programs compile against.</description>

  <dependencies>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-sql</artifactId>
    </dependency>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-connectors</artifactId>
    </dependency>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-simulation</artifactId>
    </dependency>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>6.3.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
