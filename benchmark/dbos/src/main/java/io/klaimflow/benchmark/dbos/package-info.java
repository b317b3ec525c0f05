/** The move on DBOS. */
@NullMarked
package io.klaimflow.benchmark.dbos;

import org.jspecify.annotations.NullMarked;
