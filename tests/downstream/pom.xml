<?xml version="1.0" encoding="UTF-8"?>
<!-- A user's project, outside the build: psd-layer and a backend, and nothing else. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.example</groupId>
  <artifactId>downstream</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <sources>src/main/java</sources>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.psd4j</groupId>
      <artifactId>psd-layer</artifactId>
      <version>0.2.0</version>
    </dependency>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>1.0.0-M2.1</version>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>${sources}</sourceDirectory>
  </build>

  <!-- Without a profile this is a user of psd-layer alone. With one, it is a user of psd-zoo. -->
  <profiles>
    <profile>
      <id>images</id>
      <properties>
        <sources>src/zoo/java</sources>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.psd4j</groupId>
          <artifactId>psd-zoo</artifactId>
          <version>0.2.0</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>without-opencv</id>
      <properties>
        <sources>src/zoo/java</sources>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.psd4j</groupId>
          <artifactId>psd-zoo</artifactId>
          <version>0.2.0</version>
          <exclusions>
            <exclusion>
              <groupId>org.bytedeco</groupId>
              <artifactId>opencv</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
