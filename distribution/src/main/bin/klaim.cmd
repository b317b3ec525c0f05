@echo off
rem Runs Klaimflow from the unpacked archive.
rem
rem   JAVA_HOME        the Java to run with (default: the one on PATH)
rem   KLAIM_JAVA_OPTS  further options for the JVM, such as -Xmx256m
setlocal
set "KLAIM_JAVA=java"
if defined JAVA_HOME set "KLAIM_JAVA=%JAVA_HOME%\bin\java"
"%KLAIM_JAVA%" -Xlog:disable -XX:-UsePerfData %KLAIM_JAVA_OPTS% -jar "%~dp0..\klaim.jar" %*
exit /b %ERRORLEVEL%
