package io.klaimflow.storm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.runtime.engine.Engine;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.generated.LocalAssignment;
import org.apache.storm.localizer.AsyncLocalizer;
import org.apache.storm.metric.StormMetricsRegistry;
import org.apache.storm.utils.ConfigUtils;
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
    void aFailedClusterThatIsStillInUseRefusesANewJob() throws Exception {
        try (AutoCloseable otherUser = StormEngine.keepCluster()) {
            assertThatThrownBy(() -> Utils.exitProcess(20, "a daemon's error"))
                    .isInstanceOf(ExitGuard.ExitRefused.class);

            assertThatThrownBy(() -> new StormEngine().start(new FakeJob(2, 1, 1, (stage, txid) -> true)))
                    .hasMessageStartingWith("the embedded Storm cluster failed");
        }
    }

    @Test
    void aSupervisorCanLoseATopologyWhoseFilesItIsStillFetching(@TempDir Path folder) throws Exception {
        Map<String, Object> config = Utils.readDefaultConfig();
        config.put(Config.STORM_LOCAL_DIR, folder.toString());
        LocalAssignment lost = new LocalAssignment("lost", List.of());
        Path firstFile =
                Path.of(ConfigUtils.supervisorStormConfPath(ConfigUtils.supervisorStormDistRoot(config, "lost")));

        try (AutoCloseable cluster = StormEngine.keepCluster();
                AsyncLocalizer supervisorsFiles = new AsyncLocalizer(config, new StormMetricsRegistry())) {
            assertThatNoException().isThrownBy(() -> supervisorsFiles.releaseSlotFor(lost, 1024));

            Files.createDirectories(firstFile.getParent());
            Files.write(firstFile, Utils.toCompressedJsonConf(Map.of()));
            assertThatNoException().isThrownBy(() -> supervisorsFiles.releaseSlotFor(lost, 1024));
        }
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
