package advisorylock.benchmark;

import advisorylock.harness.Child;
import advisorylock.harness.Http;
import advisorylock.harness.Scrape;
import advisorylock.harness.Scratch;
import advisorylock.harness.Server;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** One contender on a server of its own, so that all of that server's new work is the contender's. */
final class Lane implements AutoCloseable {

    /** Medians, for one sample of every member and one scrape. */
    record Figures(
            double databaseCpu,
            double exporterCpu,
            double scrapeMillis,
            double residentMebibytes,
            double samplesPerInterval) {
        double totalCpu() {
            return databaseCpu + exporterCpu;
        }
    }

    private final Contender contender;
    private final Load load;
    private final int port = Scratch.freePort();
    private final Server server;
    private final Runnable churn;
    private final Child exporter;
    private final CpuClock databaseClock;
    private final CpuClock exporterClock;
    private final List<Double> databaseReadings = new ArrayList<>();
    private final List<Double> exporterReadings = new ArrayList<>();
    private final List<Double> residentReadings = new ArrayList<>();
    private final List<Double> scrapeMillis = new ArrayList<>();
    private final List<Double> samplesSoFar = new ArrayList<>();
    private final Set<Integer> distinctAnswers = new HashSet<>();
    private String lastAnswer = "";

    Lane(Contender contender, Load load) {
        this.contender = contender;
        this.load = load;
        server = load.startServer();
        churn = load.staging().stage(server);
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
        if (!databaseReadings.isEmpty()) {
            scrapeMillis.add(answer.millis());
            if (contender == Contender.SQL_EXPORTER) {
                distinctAnswers.add(lastAnswer
                        .lines()
                        .filter(line -> line.startsWith("sql_peer_lock")
                                && line.contains("\"peer0\"") == load.engine().isPostgres())
                        .toList()
                        .hashCode());
            }
        }
    }

    /** Ends the warm-up, or a window. */
    void readClocks() {
        databaseReadings.add(databaseClock.millis());
        exporterReadings.add(exporterClock.millis());
        residentReadings.add(exporterClock.residentMebibytes());
        if (contender == Contender.OURS) {
            Scrape scrape = Scrape.parse(lastAnswer);
            if (!scrape.problems().isEmpty()) {
                throw new IllegalStateException("a member has a problem:\n" + exporter.log());
            }
            samplesSoFar.add(scrape.all("samples_total").stream()
                            .mapToDouble(series -> series.value())
                            .sum()
                    / load.members());
        } else if (!lastAnswer.contains("peer_lock") && !load.name().startsWith("relation")) {
            throw new IllegalStateException(contender.title() + " shows no locks:\n" + exporter.log());
        }
    }

    Figures figures(int intervalsPerWindow) {
        // sql_exporter rests for an interval after each sample, so it takes fewer samples than there are scrapes.
        double rate = distinctAnswers.size() > 1 ? (double) distinctAnswers.size() / scrapeMillis.size() : 1;
        double onTime = samplesSoFar.isEmpty()
                ? rate
                : (samplesSoFar.get(samplesSoFar.size() - 1) - samplesSoFar.get(0)) / scrapeMillis.size();
        return new Figures(
                medianStep(databaseReadings) / intervalsPerWindow / rate,
                medianStep(exporterReadings) / intervalsPerWindow,
                Scraper.median(scrapeMillis),
                Collections.max(residentReadings),
                onTime);
    }

    private static double medianStep(List<Double> readings) {
        return Scraper.median(IntStream.range(1, readings.size())
                .mapToObj(i -> readings.get(i) - readings.get(i - 1))
                .toList());
    }

    Contender contender() {
        return contender;
    }

    @Override
    public void close() {
        exporter.close();
        server.close();
    }
}
