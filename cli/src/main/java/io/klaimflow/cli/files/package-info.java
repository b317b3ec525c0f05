/** The file formats that tuples are read from and written in. Nothing here opens a file or knows a store. */
@NullMarked
package io.klaimflow.cli.files;

import org.jspecify.annotations.NullMarked;
