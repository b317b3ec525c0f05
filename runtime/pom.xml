<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.klaimflow</groupId>
    <artifactId>klaimflow-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>klaimflow-runtime</artifactId>
  <description>Plans, the exactly-once protocol, the interpreter and the direct engine.</description>

  <dependencies>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-language</artifactId>
    </dependency>
  </dependencies>
</project>
