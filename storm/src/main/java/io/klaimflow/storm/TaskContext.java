package io.klaimflow.storm;

import java.util.Map;
import org.apache.storm.task.IErrorReporter;
import org.apache.storm.task.TopologyContext;
import org.jspecify.annotations.Nullable;

/** What Storm gives to one lane of one stage. */
record TaskContext(TopologyContext context, @Nullable Map<String, String> credentials, IErrorReporter errors) {}
