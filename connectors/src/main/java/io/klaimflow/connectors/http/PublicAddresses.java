package io.klaimflow.connectors.http;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;

/** Tells the addresses of the public internet from those that lead into the caller's own machine or network. */
final class PublicAddresses {
    private record Block(int first, int bits) {
        static Block of(int a, int b, int c, int bits) {
            return new Block(a << 24 | b << 16 | c << 8, bits);
        }

        boolean contains(int address) {
            return (address ^ first) >>> (Integer.SIZE - bits) == 0;
        }
    }

    /** This host, private, shared by a carrier, loopback, link-local, private, IETF, private, benchmarks, multicast and reserved. */
    private static final List<Block> INTERNAL = List.of(
            Block.of(0, 0, 0, 8),
            Block.of(10, 0, 0, 8),
            Block.of(100, 64, 0, 10),
            Block.of(127, 0, 0, 8),
            Block.of(169, 254, 0, 16),
            Block.of(172, 16, 0, 12),
            Block.of(192, 0, 0, 24),
            Block.of(192, 168, 0, 16),
            Block.of(198, 18, 0, 15),
            Block.of(224, 0, 0, 3));

    private static final long NAT64 = 0x0064_ff9b_0000_0000L;
    private static final short SIX_TO_FOUR = 0x2002;
    private static final int TEREDO = 0x2001_0000;
    private static final Block GLOBAL_UNICAST = Block.of(0x20, 0, 0, 3);

    private PublicAddresses() {}

    static boolean contains(InetAddress address) {
        ByteBuffer bytes = ByteBuffer.wrap(address.getAddress());
        if (bytes.capacity() == Integer.BYTES) {
            return isPublic(bytes.getInt(0));
        }
        // These two kinds of IPv6 address stand for the IPv4 address that they hold.
        if (bytes.getLong(0) == NAT64 && bytes.getInt(8) == 0) {
            return isPublic(bytes.getInt(12));
        } else if (bytes.getShort(0) == SIX_TO_FOUR) {
            return isPublic(bytes.getInt(2));
        }
        return GLOBAL_UNICAST.contains(bytes.getInt(0)) && bytes.getInt(0) != TEREDO;
    }

    private static boolean isPublic(int ipv4) {
        return INTERNAL.stream().noneMatch(block -> block.contains(ipv4));
    }
}
