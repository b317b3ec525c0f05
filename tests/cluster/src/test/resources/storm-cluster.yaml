# The daemons' settings. Where they differ from Storm's, it is to notice things sooner and to share two cores.
storm.local.hostname: 127.0.0.1
storm.zookeeper.servers: [127.0.0.1]
nimbus.seeds: [127.0.0.1]
storm.metricstore.class: org.apache.storm.metricstore.NoOpMetricStore
storm.daemon.metrics.reporter.plugins: []
supervisor.slots.ports: [6700, 6701]

nimbus.monitor.freq.secs: 1
supervisor.monitor.frequency.secs: 1
supervisor.heartbeat.frequency.secs: 1
supervisor.worker.shutdown.sleep.secs: 1
task.refresh.poll.secs: 1
storm.nimbus.retry.intervalceiling.millis: 2000

worker.childopts: -Xmx768m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData
topology.worker.logwriter.childopts: -Xmx64m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData
