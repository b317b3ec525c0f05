<?xml version="1.0" encoding="UTF-8"?>
<!-- Everything goes to a file that the test can search for secrets: workers have their own folder, daemons their name. -->
<Configuration shutdownHook="disable">
  <Appenders>
    <File name="file" fileName="${sys:storm.log.dir}/${sys:storm.id:-daemons}/${sys:worker.port:-0}-${sys:logfile.name}">
      <PatternLayout pattern="%d{HH:mm:ss.SSS} %p %c{1} [%t] %m%n"/>
    </File>
  </Appenders>
  <Loggers>
    <Root level="info">
      <AppenderRef ref="file"/>
    </Root>
  </Loggers>
</Configuration>
