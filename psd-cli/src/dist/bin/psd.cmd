@echo off
rem Starts the psd command. JAVA_HOME chooses the JDK, and JAVA_OPTS adds to its flags.
setlocal
set "JAVA=java"
if defined JAVA_HOME set "JAVA=%JAVA_HOME%\bin\java"
"%JAVA%" --add-modules jdk.incubator.vector --enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow -Xlog:all=off -Xlog:all=warning:stderr -XX:+DisplayVMOutputToStderr %JAVA_OPTS% -cp "%~dp0..\lib\*" org.psd4j.cli.Main %*
exit /b %ERRORLEVEL%
