package advisorylock.harness;

/** Pieces of the exporter's configuration. HOCON merges objects, so a test appends lines to change a setting. */
public final class Configs {
    private Configs() {}

    /** A whole file that samples these clusters four times a second. */
    public static String fast(String... clusters) {
        return """
                sampling { interval = 250ms, timeout = 10s }
                clusters = [
                %s
                ]
                """.formatted(String.join("\n", clusters));
    }

    /** An entry of {@code clusters} that logs in as {@link Account#MONITOR}, unless its further settings say otherwise. */
    public static String cluster(String name, String url, String... settings) {
        return """
                {
                  name = "%s"
                  url = "%s"
                  user = %s
                  password = "%s"
                  %s
                }""".formatted(
                        name, url, Account.MONITOR.user(), Account.MONITOR.password(), String.join("\n  ", settings));
    }

    /** The URL of a cluster with these members, each {@code host:port}. */
    public static String url(Engine engine, String... members) {
        return engine.id() + "://" + String.join(",", members) + (engine.isPostgres() ? "/postgres" : "");
    }
}
