package advisorylock.scenario;

import static advisorylock.harness.Engine.POSTGRESQL;
import static advisorylock.scenario.Watch.ONE_SAMPLE;
import static advisorylock.scenario.Watch.awaitDiagnosis;
import static advisorylock.scenario.Watch.config;
import static advisorylock.scenario.Watch.watch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import advisorylock.harness.Exporter;
import advisorylock.harness.ExporterCommand;
import advisorylock.harness.Http;
import advisorylock.harness.Launcher;
import advisorylock.harness.Scrape;
import advisorylock.harness.Server;
import advisorylock.harness.Session;
import advisorylock.harness.Wait;
import com.fasterxml.jackson.databind.JsonNode;
import java.sql.SQLException;
import java.util.List;

/** Finding and ending the session that holds a lock. */
class CulpritIT {
    private static final String RULES = "locks = [{ name = nightly, key = \"42\", max-hold = 1s }]";

    @Scenario
    void metricsApiAndCommandAgree(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session healthy = server.session("web").lock("43");
            Session culprit = server.session("cron")
                    .lock("42")
                    .execute("SELECT 'planted-literal' /* planted-comment */ AS marker");
            Session waiter = server.session("deploy").waitFor("42");
            Truth.letPass(1.1);

            try (Exporter exporter = watch(server, RULES, ONE_SAMPLE)) {
                Scrape nightly = exporter.scrape().where("lock", "nightly");
                JsonNode api = exporter.api("");
                JsonNode worst = api.at("/locks/0");
                for (String age :
                        List.of("held_age_seconds", "held_age_lower_bound_seconds", "held_age_upper_bound_seconds")) {
                    assertThat(worst.get(age).asDouble()).as(age).isCloseTo(nightly.value(age), within(0.001));
                }
                assertThat(worst.at("/waiters/0/wait_age_seconds").asDouble())
                        .isCloseTo(nightly.value("wait_age_seconds"), within(0.001));
                assertThat(List.of("holders", "waiters", "overdue_holds", "overdue_waiters"))
                        .allMatch(metric -> nightly.value(metric) == 1);
                assertThat(worst.get("overdue").asBoolean()).isTrue();
                assertThat(worst.get("key").textValue()).isEqualTo("42");
                assertThat(worst.at("/holder/session").asLong()).isEqualTo(culprit.id());
                assertThat(worst.at("/holder/statement").asText())
                        .contains("marker")
                        .doesNotContain("planted");
                assertThat(worst.at("/waiters/0/session").asLong()).isEqualTo(waiter.id());
                assertThat(api.at("/locks/1/holder/session").asLong()).isEqualTo(healthy.id());
                assertThat(api.at("/members/0/engine").asText())
                        .isEqualTo(server.engine().id());
                assertThat(exporter.api("lock=unnamed").get("locks")).containsExactly(api.at("/locks/1"));
                assertThat(exporter.api("limit=1").get("omitted").asInt()).isOne();

                JsonNode command = Http.json(exporter.command()
                        .run("locks", "--direct", "--json")
                        .orFail()
                        .stdout());
                assertThat(withoutAges(command.get("locks"))).isEqualTo(withoutAges(api.get("locks")));
                assertThat(exporter.command().run("locks", "--direct").orFail().stdout())
                        .containsSubsequence("nightly", "cron", "deploy", "unnamed", "web")
                        .doesNotContain("planted");
                assertThat(Http.json(Commands.run(exporter, "locks", "--json")
                                .orFail()
                                .stdout()))
                        .isEqualTo(api);
            }
        }
    }

    @Scenario
    void diagnosisTellsAnIdleHolderFromAWorkingAndABlockedOne(Launcher launcher) {
        String rules =
                "locks = [{ name = idle, key = \"1\" }, { name = working, key = \"2\" }, { name = blocked, key = \"3\" }]";
        try (Server server = launcher.shared();
                Exporter exporter = watch(server, rules)) {
            server.session("idle").lock("1");
            Session working = server.session("working").lock("2");
            working.inBackground(() -> working.sleep(600));
            server.session("blocked").lock("3").waitFor("1");

            for (String diagnosis : List.of("idle", "working", "blocked")) {
                assertThat(awaitDiagnosis(exporter, diagnosis, diagnosis)
                                .at("/holder/application")
                                .asText())
                        .isEqualTo(diagnosis);
            }
        }
    }

    @Scenario
    void printedStatementEndsTheOverdueHolderAndNoOneElse(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session healthy = server.session("web").lock("43");
            Session culprit = server.session("cron").lock("42");
            Session waiter = server.session("deploy").waitFor("42");

            server.execute(endingStatement(server));

            Wait.patiently().until(() -> !waiter.isWaiting());
            assertThatThrownBy(() -> culprit.execute("SELECT 1")).hasCauseInstanceOf(SQLException.class);
            assertThat(waiter.unlock("42")).isTrue();
            assertThat(healthy.unlock("43")).isTrue();
        }
    }

    @Scenario(POSTGRESQL)
    void printedStatementSparesASessionThatLetGoAndOneThatInheritedThePid(Launcher launcher) {
        try (Server server = launcher.shared()) {
            Session culprit = server.session("cron").lock("42");
            String statement = endingStatement(server);

            culprit.lock("0,42").unlock("42");
            assertThat(server.query(statement)).isNull();
            assertThat(culprit.unlock("0,42")).isTrue();

            // A pid cannot be reused on demand, so the statement is given the successor's.
            Session successor = server.session("cron").lock("42");
            String afterReuse = statement.replaceAll("(pid ?= ?)" + culprit.id() + "\\b", "$1" + successor.id());
            assertThat(afterReuse).isNotEqualTo(statement);
            assertThat(server.query(afterReuse)).isNull();
            assertThat(successor.unlock("42")).isTrue();
        }
    }

    @Scenario(POSTGRESQL)
    void printedStatementRollsBackAPreparedTransaction(Launcher launcher) {
        try (Server server = launcher.start()) {
            Session coordinator = server.session("coordinator")
                    .execute("BEGIN", "SELECT pg_advisory_xact_lock(42)", "PREPARE TRANSACTION 'it''s left'");

            server.admin().execute(endingStatement(server));

            assertThat(coordinator.tryLock("42")).isTrue();
        }
    }

    private static String endingStatement(Server server) {
        Truth.letPass(1.1);
        String table = ExporterCommand.withConfig(config(server, RULES))
                .run("locks", "--direct")
                .orFail()
                .stdout();
        List<String> statements =
                table.lines().filter(line -> line.endsWith(";")).toList();
        assertThat(statements).as(table).hasSize(1);
        return statements.get(0);
    }

    /** Two programs never sample at the same moment. */
    private static JsonNode withoutAges(JsonNode locks) {
        return Http.json(locks.toString().replaceAll("(_seconds\":)[^,}]+", "$1null"));
    }
}
