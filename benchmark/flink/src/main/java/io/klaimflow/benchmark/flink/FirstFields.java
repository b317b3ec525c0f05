package io.klaimflow.benchmark.flink;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;

/** Reads the first fields of the rows of {@code main} whose ids are in a chunk. */
@SuppressWarnings("NullAway.Init") // Flink sends it to its task, and then has it set up what is transient.
class FirstFields extends RichFlatMapFunction<Long, String> {
    private static final long serialVersionUID = 1L;

    private final String url;
    private transient Connection connection;

    FirstFields(String url) {
        this.url = url;
    }

    @Override
    public void open(OpenContext context) throws SQLException {
        connection = DriverManager.getConnection(url);
    }

    @Override
    public void flatMap(Long first, Collector<String> tuples) throws SQLException, InterruptedException {
        read(first, tuples);
    }

    /** Gives the id after the last one that it found. */
    final long read(long first, Collector<String> tuples) throws SQLException {
        long next = first;
        try (PreparedStatement query = connection.prepareStatement(
                "SELECT id, tuple -> 0 FROM space_main WHERE id >= ? AND id < ? ORDER BY id")) {
            query.setLong(1, first);
            query.setLong(2, first + Chunks.LENGTH);
            try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) {
                    next = rows.getLong(1) + 1;
                    tuples.collect("[" + rows.getString(2) + "]");
                }
            }
        }
        return next;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
