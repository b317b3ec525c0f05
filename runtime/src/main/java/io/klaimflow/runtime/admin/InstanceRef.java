package io.klaimflow.runtime.admin;

import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;

/** Names a dead letter or a waiting instance: {@code 17} at the default site, and {@code SITE:17} elsewhere. */
public record InstanceRef(String site, long id) {
    /** Before all others. */
    public static final InstanceRef START = new InstanceRef(Sites.DEFAULT, 0);

    /** @throws Refusal if the text is not an id */
    public static InstanceRef parse(String text) {
        int colon = text.lastIndexOf(':');
        String number = text.substring(colon + 1);
        if (!number.matches("[0-9]{1,18}")) {
            throw new Refusal("'" + text + "' is not an id; ids look like 17 or SITE:17");
        }
        return new InstanceRef(colon < 0 ? Sites.DEFAULT : text.substring(0, colon), Long.parseLong(number));
    }

    @Override
    public String toString() {
        return site.equals(Sites.DEFAULT) ? Long.toString(id) : site + ":" + id;
    }
}
