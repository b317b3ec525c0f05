package io.klaimflow.sql.postgres.url;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The files in which libpq keeps a user's services and certificates. */
record ClientFiles(Map<String, String> environment) {
    private Path home() {
        return Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")));
    }

    /** The parameters under {@code [name]}. */
    SortedMap<String, String> service(String name) {
        Path file = Optional.ofNullable(environment.get("PGSERVICEFILE"))
                .map(Path::of)
                .orElse(home().resolve(".pg_service.conf"));
        List<String> lines;
        try {
            lines = Files.readAllLines(file).stream()
                    .map(String::strip)
                    .dropWhile(line -> !line.equals("[" + name + "]"))
                    .toList();
        } catch (IOException e) {
            throw Parameters.refusal("the service file " + file + " cannot be read");
        }
        if (lines.isEmpty()) {
            throw Parameters.refusal("the service file " + file + " has no [" + name + "]");
        }
        SortedMap<String, String> parameters = new TreeMap<>();
        for (String line :
                lines.stream().skip(1).takeWhile(line -> !line.startsWith("[")).toList()) {
            if (line.matches("\\w+=.*")) {
                parameters.putIfAbsent(line.split("=", 2)[0], line.split("=", 2)[1]);
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                throw Parameters.refusal(
                        "under [" + name + "], the service file " + file + " has a line that is not NAME=VALUE");
            }
        }
        return parameters;
    }

    /** Makes the driver check certificates wherever libpq would, which is in more cases than it does by itself. */
    void completeTls(Map<String, String> properties) {
        Path folder = home().resolve(".postgresql");
        if (Files.exists(folder.resolve("root.crt"))) {
            properties.putIfAbsent("sslrootcert", folder.resolve("root.crt").toString());
        }
        if (Files.exists(folder.resolve("postgresql.key")) && !properties.containsKey("sslcert")) {
            properties.put("sslcert", folder.resolve("postgresql.crt").toString());
            properties.putIfAbsent("sslkey", folder.resolve("postgresql.key").toString());
        }
        if ("system".equals(properties.get("sslrootcert"))) {
            trustSystem(properties);
        } else if (properties.containsKey("sslrootcert")) {
            properties.replace("sslmode", "require", "verify-ca");
        }
        String mode = properties.getOrDefault("sslmode", "prefer");
        if (mode.startsWith("verify") && Files.exists(folder.resolve("root.crl"))) {
            throw Parameters.refusal(
                    folder.resolve("root.crl") + " cannot be honoured: the driver reads no revocation lists");
        }
        if ("direct".equals(properties.get("sslNegotiation")) && !mode.matches("require|verify.*")) {
            throw Parameters.refusal("sslnegotiation=direct needs sslmode=require, verify-ca or verify-full");
        }
    }

    private void trustSystem(Map<String, String> properties) {
        properties.putIfAbsent("sslmode", "verify-full");
        if (!"verify-full".equals(properties.get("sslmode"))) {
            throw Parameters.refusal(
                    "sslrootcert=system needs sslmode=verify-full, since anyone can get a certificate that the system trusts");
        }
        String bundle = environment.get("SSL_CERT_FILE");
        if (bundle != null) {
            properties.put("sslrootcert", bundle);
        } else if (properties.containsKey("sslcert")) {
            throw Parameters.refusal(
                    "with sslcert, sslrootcert=system needs SSL_CERT_FILE to name the system's certificates");
        } else {
            properties.remove("sslrootcert");
            properties.put("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
        }
    }
}
