<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.psd4j</groupId>
    <artifactId>psd4j</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>psd-onednn</artifactId>
  <description>Matrix products by oneDNN, which psd-layer finds on the classpath</description>

  <properties>
    <api.unpromised>true</api.unpromised>
    <!-- Every class is internal. -->
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <dnnl.version>2.5.2-${javacpp.version}</dnnl.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.psd4j</groupId>
      <artifactId>psd-layer</artifactId>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>dnnl</artifactId>
      <version>${dnnl.version}</version>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
    </dependency>
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native-api</artifactId>
      <version>${dl4j.version}</version>
    </dependency>

    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Only here are oneDNN and ND4J known to share an OpenMP runtime, through which oneDNN is held to one thread. -->
    <profile>
      <id>linux-x86_64</id>
      <activation>
        <os>
          <name>linux</name>
          <arch>amd64</arch>
        </os>
      </activation>
      <dependencies>
        <dependency>
          <groupId>org.bytedeco</groupId>
          <artifactId>dnnl</artifactId>
          <version>${dnnl.version}</version>
          <classifier>linux-x86_64</classifier>
          <scope>runtime</scope>
        </dependency>
        <dependency>
          <groupId>org.bytedeco</groupId>
          <artifactId>opencl</artifactId>
          <version>3.0-${javacpp.version}</version>
          <classifier>linux-x86_64</classifier>
          <scope>runtime</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <!-- psd-layer's kernel contract holds these products too. Without the Vector API they take on the most work. -->
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <testClassesDirectory>${project.basedir}/../psd-layer/target/test-classes</testClassesDirectory>
              <includes>
                <include>KernelContractTest</include>
                <include>NativeProductTest</include>
              </includes>
              <systemPropertyVariables>
                <psd4j.products>native</psd4j.products>
              </systemPropertyVariables>
            </configuration>
            <executions>
              <execution>
                <id>plain-loops</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <reportNameSuffix>plain-loops</reportNameSuffix>
                  <argLine>-ea</argLine>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
