package io.klaimflow.storm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.runtime.engine.Engine;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.storm.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

@Timeout(120)
@Isolated("stops the cluster, and makes it fail")
class EmbeddedClusterTest {
    @Test
    void stormsWishToExitAbortsTheJobAndANewClusterCanFollow() throws Exception {
        FakeJob first = new FakeJob(2, 1, 1, (stage, txid) -> true);
        try (Engine.Running running = new StormEngine().start(first)) {
            assertThatThrownBy(() -> Utils.exitProcess(20, "a daemon's error"))
                    .isInstanceOf(ExitGuard.ExitRefused.class);
            assertThat(first.aborted.get()).hasMessageStartingWith("the embedded Storm cluster failed");
        }

        FakeJob second = new FakeJob(2, 1, 1, (stage, txid) -> true);
        try (Engine.Running running = new StormEngine().start(second)) {
            second.awaitAllAcked();
        }
        assertThat(second.aborted).isNotDone();
    }

    @Test
    void zooKeeperListensOnLoopbackOnly(@TempDir Path folder) throws Exception {
        try (LoopbackZooKeeper zooKeeper = LoopbackZooKeeper.start(folder, error -> {})) {
            InetSocketAddress address = zooKeeper.connections().getLocalAddress();
            assertThat(address.getAddress().isLoopbackAddress()).isTrue();
        }
    }

    @Test
    void aScratchFolderSweepsThoseOfDeadProcessesAndLeavesNothing(@TempDir Path temp) throws Exception {
        ScratchFolder abandoned = ScratchFolder.create(temp);
        abandoned.lock().close();
        Path unrelated = Files.createDirectory(temp.resolve("other"));

        try (ScratchFolder scratch = ScratchFolder.create(temp)) {
            assertThat(temp.toFile().listFiles())
                    .containsExactlyInAnyOrder(scratch.path().toFile(), unrelated.toFile());
        }

        assertThat(temp.toFile().listFiles()).containsExactly(unrelated.toFile());
    }
}
