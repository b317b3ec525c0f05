package io.klaimflow.system.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives each test of the class a {@link Workspace}, as a parameter of its constructor or of the test, and lets all runs
 * with {@code --engine storm} in this JVM share one cluster.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(WorkspaceExtension.class)
public @interface SystemTest {}
