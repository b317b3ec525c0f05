package io.klaimflow.benchmark;

import java.io.IOException;

/** {@code klaim run --drain}. */
record Product(int lanes) implements Contender {
    @Override
    public String name() {
        return lanes == 1 ? "1 lane" : lanes + " lanes";
    }

    @Override
    public double work(Workload workload, Database database, Klaim klaim) throws IOException, InterruptedException {
        return drain(workload, klaim);
    }

    /** The shorter of two empty runs, because one that was slow by chance would flatter the time once started. */
    @Override
    public double overhead(Workload workload, Klaim klaim) throws IOException, InterruptedException {
        return Math.min(drain(workload, klaim), drain(workload, klaim));
    }

    private double drain(Workload workload, Klaim klaim) throws IOException, InterruptedException {
        return klaim.drain(workload.program(), "--lanes", Integer.toString(lanes));
    }
}
