package io.klaimflow.cluster;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The way from the workers to a server, on loopback. While it is cut, it keeps all connections open and passes nothing on. */
final class Network implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile CountDownLatch healed = new CountDownLatch(0);

    Network(int serverPort) throws IOException {
        repeat(() -> {
            Socket client = listener.accept();
            Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
            pass(client, server);
            pass(server, client);
        });
    }

    private interface Step {
        void run() throws IOException, InterruptedException;
    }

    private void repeat(Step step) {
        threads.execute(() -> {
            try {
                while (true) {
                    step.run();
                }
            } catch (IOException | InterruptedException ended) {
                // A socket, or this network, has been closed.
            }
        });
    }

    private void pass(Socket from, Socket to) throws IOException {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[1 << 16];
        repeat(() -> {
            int length = from.getInputStream().read(buffer);
            healed.await();
            if (length < 0) {
                to.close();
                throw new EOFException();
            }
            to.getOutputStream().write(buffer, 0, length);
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    void cut() {
        healed = new CountDownLatch(1);
    }

    /** What was sent meanwhile arrives now, also on connections that their client has given up. */
    void heal() {
        healed.countDown();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
