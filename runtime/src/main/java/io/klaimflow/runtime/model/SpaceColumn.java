package io.klaimflow.runtime.model;

/**
 * What a space remembers of one column of the files that are loaded into it. It binds later files, and no program.
 *
 * @param type as the flag {@code --types} spells it
 */
public record SpaceColumn(String name, String type) {}
