/** Says why a test has failed, from what its store holds. It may use the runtime. */
@NullMarked
package io.klaimflow.simulation.report;

import org.jspecify.annotations.NullMarked;
