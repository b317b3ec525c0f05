package io.klaimflow.system.harness;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.RequestHeader;

/** Passes requests on to the broker, and holds up those of one client at a test's wish. */
public final class Relay {
    public enum Moment {
        /** The broker does not get the request. */
        REQUEST,
        /** The broker has acted, and the client does not get the reply. */
        REPLY
    }

    public final class Hold {
        private final String client;
        private final Predicate<ApiKeys> kind;
        private final Moment moment;
        private final CountDownLatch released = new CountDownLatch(1);
        private final List<CompletableFuture<Void>> caught = new CopyOnWriteArrayList<>();

        private Hold(String client, Predicate<ApiKeys> kind, Moment moment) {
            this.client = client;
            this.kind = kind;
            this.moment = moment;
        }

        public boolean hasCaught() {
            return !caught.isEmpty();
        }

        /** Lets new requests pass, and keeps those that it has. */
        public void stopCatching() {
            holds.remove(this);
        }

        /** Lets them go, and waits until the broker has answered them. */
        public void release() {
            stopCatching();
            released.countDown();
            caught.forEach(CompletableFuture::join);
        }
    }

    private final List<Hold> holds = new CopyOnWriteArrayList<>();
    private final ServerSocket server = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    private final int brokerPort;

    Relay(int brokerPort) throws IOException {
        this.brokerPort = brokerPort;
        inBackground(() -> {
            while (true) {
                Socket client = server.accept();
                inBackground(() -> serve(client));
            }
        });
    }

    int port() {
        return server.getLocalPort();
    }

    /** @param client its {@code client.id} */
    public Hold hold(String client, Predicate<ApiKeys> kind, Moment moment) {
        Hold hold = new Hold(client, kind, moment);
        holds.add(hold);
        return hold;
    }

    /** A broker too answers a connection's requests one at a time. */
    private Void serve(Socket client) throws IOException, InterruptedException {
        try (client;
                Socket broker = new Socket(InetAddress.getLoopbackAddress(), brokerPort)) {
            while (true) {
                byte[] request = read(client);
                RequestHeader header = RequestHeader.parse(ByteBuffer.wrap(request));
                CompletableFuture<Void> answered = new CompletableFuture<>();
                try {
                    pause(header, Moment.REQUEST, answered);
                    write(broker, request);
                    byte[] reply = read(broker);
                    pause(header, Moment.REPLY, answered);
                    write(client, reply);
                } finally {
                    answered.complete(null);
                }
            }
        }
    }

    private void pause(RequestHeader request, Moment moment, CompletableFuture<Void> answered)
            throws InterruptedException {
        for (Hold hold : holds) {
            if (hold.moment == moment && hold.client.equals(request.clientId()) && hold.kind.test(request.apiKey())) {
                hold.caught.add(answered);
                hold.released.await();
            }
        }
    }

    private static byte[] read(Socket socket) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        byte[] frame = new byte[in.readInt()];
        in.readFully(frame);
        return frame;
    }

    private static void write(Socket socket, byte[] frame) throws IOException {
        socket.setTcpNoDelay(true);
        socket.getOutputStream()
                .write(ByteBuffer.allocate(Integer.BYTES + frame.length)
                        .putInt(frame.length)
                        .put(frame)
                        .array());
    }

    /** The work ends with an exception, when its connection does. */
    private static void inBackground(Callable<Void> work) {
        Thread thread = new Thread(new FutureTask<>(work), "relay");
        thread.setDaemon(true);
        thread.start();
    }
}
