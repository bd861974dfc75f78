<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.psd4j</groupId>
    <artifactId>psd4j</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>psd-tests</artifactId>
  <description>What crosses modules: end-to-end runs, saved files and the README example</description>

  <properties>
    <api.unpromised>true</api.unpromised>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.psd4j</groupId>
      <artifactId>psd-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.psd4j</groupId>
      <artifactId>psd-examples</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.psd4j</groupId>
      <artifactId>psd-zoo</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.psd4j</groupId>
      <artifactId>psd-layer</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.deeplearning4j</groupId>
      <artifactId>deeplearning4j-nn</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-api</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>jackson</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
