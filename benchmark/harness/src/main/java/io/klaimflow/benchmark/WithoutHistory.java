package io.klaimflow.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.List;

/** The product with {@code history = "off"}. */
record WithoutHistory(Product product) implements Contender {
    static final String SETTING = "history = \"off\"\n";

    @Override
    public String name() {
        return product.name() + ", history off";
    }

    @Override
    public Entrant entrant() {
        return product.entrant();
    }

    @Override
    public Timing work(Workload workload, Rig rig) throws IOException, SQLException, InterruptedException {
        Files.writeString(rig.settings(), SETTING);
        return product.work(workload, rig);
    }

    @Override
    public List<Expected> results(Workload workload) {
        return product.results(workload);
    }
}
