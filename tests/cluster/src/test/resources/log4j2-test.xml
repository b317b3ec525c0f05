<?xml version="1.0" encoding="UTF-8"?>
<!-- The test's own libraries would log each server that it has killed. -->
<Configuration>
  <Loggers>
    <Root level="off"/>
  </Loggers>
</Configuration>
