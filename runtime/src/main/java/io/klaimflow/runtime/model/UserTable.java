package io.klaimflow.runtime.model;

import io.klaimflow.lang.code.Locality;

/**
 * A table of the user's, as one locality sees it.
 *
 * @param name as configured: it may name a schema, and quote its parts as SQL does
 */
public record UserTable(String name, Locality.Table kind) {}
