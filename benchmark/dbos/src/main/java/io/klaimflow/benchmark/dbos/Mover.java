package io.klaimflow.benchmark.dbos;

import java.sql.SQLException;

/** DBOS records a workflow by standing in for its interface. */
public interface Mover {
    void move(long id) throws SQLException;
}
