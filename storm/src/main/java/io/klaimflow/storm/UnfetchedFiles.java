package io.klaimflow.storm;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import org.apache.storm.daemon.supervisor.AdvancedFSOps;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.utils.ConfigUtils;

/**
 * Lets a supervisor survive the loss of a topology whose files it is still fetching, as when an old list of assignments
 * overtakes a new one. Storm allows for that by catching {@link FileNotFoundException}, but its reader throws
 * {@link NoSuchFileException}, which ends the supervisor.
 */
final class UnfetchedFiles extends ConfigUtils {
    private UnfetchedFiles() {}

    static void tolerate() {
        ConfigUtils.setInstance(new UnfetchedFiles());
    }

    @Override
    public Map<String, Object> readSupervisorStormConfImpl(Map<String, Object> config, String topology)
            throws IOException {
        try {
            return super.readSupervisorStormConfImpl(config, topology);
        } catch (NoSuchFileException e) {
            throw new FileNotFoundException(e.getFile());
        }
    }

    @Override
    public StormTopology readSupervisorTopologyImpl(Map<String, Object> config, String topology, AdvancedFSOps files)
            throws IOException {
        try {
            return super.readSupervisorTopologyImpl(config, topology, files);
        } catch (NoSuchFileException e) {
            throw new FileNotFoundException(e.getFile());
        }
    }
}
