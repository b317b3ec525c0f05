package io.klaimflow.simulation;

import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.testkit.Postgres;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Databases on a real server. Each statement of a read sees the newest commits there, so other threads may go on before each. */
final class PostgresDatabases implements TrialDatabases {
    private final Postgres server = Postgres.shared();
    private final List<String> urls = new ArrayList<>();

    @Override
    public String create() {
        return kept(server.newDatabase());
    }

    private String kept(String url) {
        urls.add(url);
        return url;
    }

    @Override
    public void createTable(String url, UserTable table) {
        throw new AssertionError("generated programs have no tables, but this one has " + table.name());
    }

    @Override
    public Transaction duringRead(Transaction transaction, Runnable giveWay) {
        return (Transaction) givingWay(Transaction.class, transaction, giveWay);
    }

    /** What a transaction gives, such as its ledger, is wrapped too. */
    private static Object givingWay(Class<?> type, Object target, Runnable giveWay) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            Class<?> result = method.getReturnType();
            boolean isPart = type == Transaction.class
                    && result.isInterface()
                    && result.getPackage().equals(type.getPackage());
            if (!isPart) {
                giveWay.run();
            }
            try {
                Object value = method.invoke(target, arguments);
                return isPart ? givingWay(result, value, giveWay) : value;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    @Override
    public Connection connect(String url) throws SQLException {
        return server.connect(url);
    }

    @Override
    public Runnable backUp(String url) {
        String copy = kept(server.copyOf(url));
        return () -> server.restore(url, copy);
    }

    @Override
    public void close() {
        urls.forEach(server::drop);
    }
}
