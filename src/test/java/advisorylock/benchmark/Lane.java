package advisorylock.benchmark;

import advisorylock.harness.Child;
import advisorylock.harness.Http;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Series;
import advisorylock.harness.Server;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** One contender on a server of its own, so that all of that server's new work is the contender's. */
final class Lane implements AutoCloseable {
    /** CPU time is in milliseconds for each minute, and samples are those of one member. */
    record Figures(
            double databaseCpu,
            double exporterCpu,
            double samplesPerMinute,
            double scrapeMillis,
            double residentMebibytes) {
        double totalCpu() {
            return databaseCpu + exporterCpu;
        }
    }

    private record Reading(long atNanos, double databaseCpu, double exporterCpu) {}

    private final Contender contender;
    private final Load load;
    private final int port = Scratch.freePort();
    private final Server server;
    private final Runnable churn;
    private final List<Double> scrapeMillis = new ArrayList<>();
    private final Set<Integer> distinctAnswers = new HashSet<>();
    private Child exporter;
    private CpuClock databaseClock;
    private CpuClock exporterClock;
    private Reading start;
    private Reading end;
    private double residentMebibytes;
    private String lastAnswer = "";

    Lane(Contender contender, Load load) {
        this.contender = contender;
        this.load = load;
        server = load.startServer();
        churn = load.staging().stage(server);
    }

    void startExporter() {
        server.query("SELECT 1");
        databaseClock = CpuClock.ofNewSessions(server.process());
        exporter = contender.start(load, server, port);
        exporter.awaitReady(() -> Http.accepts(port));
        exporterClock = CpuClock.ofProgram(exporter.process());
    }

    void churn() {
        churn.run();
    }

    void scrape() {
        Scraper.Answer answer = Scraper.get(port, "/metrics");
        lastAnswer = answer.text();
        if (start != null) {
            scrapeMillis.add(answer.millis());
            // Threads that come and go would otherwise not be counted.
            exporterClock.millis();
            residentMebibytes = Math.max(residentMebibytes, exporterClock.residentMebibytes());
            distinctAnswers.add(lastAnswer
                    .lines()
                    .filter(line -> line.startsWith("sql_peer_lock")
                            && line.contains("\"peer0\"") == load.engine().isPostgres())
                    .toList()
                    .hashCode());
        }
    }

    /** The contender's sessions on the server, which it has opened by now. */
    void findSessions() {
        databaseClock.findProcesses();
    }

    void endWarmUp() {
        start = read();
    }

    void endMeasurement() {
        end = read();
    }

    Figures figures() {

        double minutes = (end.atNanos - start.atNanos) / 60e9;
        double samplesPerMinute = switch (contender) {
            case OURS -> ownSamplesPerMinute();
            case POSTGRES_EXPORTER -> scrapeMillis.size() / minutes;
            // It rests for an interval after each sample, so it may take fewer samples than there are scrapes.
            case SQL_EXPORTER -> (distinctAnswers.size() > 1 ? distinctAnswers.size() : scrapeMillis.size()) / minutes;
        };
        if (contender != Contender.OURS
                && !lastAnswer.contains("peer_lock")
                && !load.name().startsWith("relation")) {
            throw new IllegalStateException(contender.title() + " shows no locks:\n" + exporter.log());
        }
        return new Figures(
                (end.databaseCpu + databaseClock.millisOfNewProcesses() - start.databaseCpu) / minutes,
                (end.exporterCpu - start.exporterCpu) / minutes,
                samplesPerMinute,
                Scraper.median(scrapeMillis),
                residentMebibytes);
    }

    /** Over the exporter's whole life, since a scrape cannot be timed to the edge of the measurement. */
    private double ownSamplesPerMinute() {
        Scrape scrape = Scrape.parse(Scraper.get(port, "/metrics").text());
        if (!scrape.problems().isEmpty()) {
            throw new IllegalStateException("a member has a problem:\n" + exporter.log());
        }
        double lifeMinutes = (System.currentTimeMillis() / 1000.0
                        - scrape.value("exporter_config_last_reload_success_timestamp_seconds"))
                / 60;
        return (scrape.all("samples_total").stream()
                                .mapToDouble(Series::value)
                                .average()
                                .orElseThrow()
                        - 1)
                / lifeMinutes;
    }

    private Reading read() {
        return new Reading(System.nanoTime(), databaseClock.millis(), exporterClock.millis());
    }

    Contender contender() {
        return contender;
    }

    Load load() {
        return load;
    }

    @Override
    public void close() {
        if (exporter != null) {
            exporter.close();
        }
        server.close();
    }
}
