package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import org.junit.jupiter.api.Test;

@SystemTest
class MisnamedLocalityTest {
    @Test
    void aQueueIsNoSpace(Workspace work) throws Exception {
        Database store = work.store(Database.Kind.SQLITE);
        work.put("done", "0");
        store.execute("CREATE TABLE jobs (id INTEGER PRIMARY KEY, n INTEGER)");
        work.klaim("run "
                        + work.write("q.klaim", "newloc(jobs : queue(n)). newloc(done : sql). in(!n)@jobs. out(n)@done")
                        + " --drain")
                .succeeds();

        assertThat(work.klaim("put jobs --tuple [1]").exits(2).err()).contains("stands for the table jobs");
        assertThat(work.klaim("get jobs").exits(2).err()).contains("stands for the table jobs");
    }

    @Test
    void aNewSpaceWithANearNameIsPointedOut(Workspace work) {
        work.put("orders", "1");

        assertThat(work.klaim("put ordres --tuple [1]").succeeds().err()).contains("ordres is a new space", "orders");
    }

    @Test
    void aSiteWithANearNameIsPointedOut(Workspace work) {
        work.write("a.klaim", "newloc(orders : sql). out(1)@orders");
        work.write("klaim.toml", "[sites.ordres]\nurl = 'x.db'\n[sites.billing]\nurl = 'y.db'\n");

        assertThat(work.klaim("run a.klaim --drain").succeeds().err())
                .contains("[sites.ordres]")
                .doesNotContain("billing");
    }
}
