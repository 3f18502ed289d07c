/**
 * Real servers, the packaged exporter and a real Prometheus, for the integration tests and the demo.
 *
 * <pre>{@code
 * @OnServers // or @OnServers(POSTGRESQL); a plain @Test can take Launchers.first(POSTGRESQL)
 * void heldLockIsCounted(Launcher launcher) {
 *     try (Server server = launcher.shared(); // launcher.start("name=value") for one that the test may harm
 *             Exporter exporter = Exporter.start(Configs.fast(server.cluster("db")))) {
 *         Session holder = server.session("billing").lock("42");
 *         server.session("deploy").waitFor("42");
 *         exporter.await(scrape -> assertThat(scrape.value("waiters", "lock", "unnamed")).isOne());
 *     }
 * }
 * }</pre>
 *
 * <ul>
 *   <li>Servers: {@link Launchers} says how to choose them; {@link Server} restarts, kills, freezes and clones one;
 *       {@link Session} locks on any engine; {@link PgBouncer} pools; {@link CertificateAuthority} gives it TLS.
 *   <li>The product: {@link ExporterCommand} runs it once or as an {@link Exporter}; {@link Scrape} is its metrics.
 *   <li>Other programs: {@link Programs} finds them, {@link Child} runs them, {@link Prometheus} is one of them.
 *   <li>AWS: {@link Botocore} signs tokens, and {@link PasswordCatcher} shows what a client logs in with.
 *   <li>A test that lacks a server or a program is skipped through {@link Coverage}, which lists it at the end.
 *   <li>{@link Scratch} hands out files and ports. Files and processes are gone when the JVM ends, also on Ctrl-C.
 * </ul>
 */
package advisorylock.harness;
