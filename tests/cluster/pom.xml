<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.klaimflow</groupId>
    <artifactId>klaimflow-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>klaimflow-cluster-tests</artifactId>
  <description>Tests on a Storm cluster of separate processes.</description>

  <properties>
    <cluster.tuples>300000</cluster.tuples>
    <cluster.recovery.seconds>180</cluster.recovery.seconds>
  </properties>

  <dependencies>
    <!-- First, so that Storm gets the versions that it asks for. -->
    <dependency>
      <groupId>org.apache.storm</groupId>
      <artifactId>storm-server</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>org.rocksdb</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- For the types of a Java service. The product itself runs only in other processes. -->
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-api</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- So that it is built first. -->
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-topology</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- So that a parallel build leaves the cores to the cluster, whose heartbeats time out. -->
    <dependency>
      <groupId>io.klaimflow</groupId>
      <artifactId>klaimflow-system-tests</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <!-- The two folders of jars in a Storm distribution. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <configuration>
          <silent>true</silent>
        </configuration>
        <executions>
          <execution>
            <id>daemons</id>
            <phase>process-test-resources</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/storm/lib</outputDirectory>
              <excludeGroupIds>io.klaimflow,io.zonky,org.xerial,org.postgresql,org.junit,net.jqwik,org.assertj,net.bytebuddy</excludeGroupIds>
            </configuration>
          </execution>
          <execution>
            <id>workers</id>
            <phase>process-test-resources</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/storm/lib-worker</outputDirectory>
              <includeGroupIds>org.apache.storm,org.apache.logging,org.slf4j,org.bouncycastle,org.objenesis,com.esotericsoftware,io.dropwizard,jakarta,javax</includeGroupIds>
              <excludeArtifactIds>storm-server</excludeArtifactIds>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <jvm>${project.basedir}/isolated/bin/java</jvm>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData</argLine>
          <environmentVariables>
            <JAVA_HOME>${java.home}</JAVA_HOME>
          </environmentVariables>
          <systemPropertyVariables>
            <cluster.tuples>${cluster.tuples}</cluster.tuples>
            <cluster.recovery.seconds>${cluster.recovery.seconds}</cluster.recovery.seconds>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
