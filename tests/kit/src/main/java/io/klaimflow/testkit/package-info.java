/** Real servers for tests and benchmarks. They listen on loopback only. */
@NullMarked
package io.klaimflow.testkit;

import org.jspecify.annotations.NullMarked;
