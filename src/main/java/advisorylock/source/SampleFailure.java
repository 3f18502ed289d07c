package advisorylock.source;

import advisorylock.lock.Problem;
import advisorylock.lock.Server;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An attempt gave no usable sample. It has a cause only if a bug in the exporter is to blame. Log that cause's stack
 * trace but never its message, which could quote a secret.
 */
public final class SampleFailure extends Exception {
    private final List<Problem> problems;
    private final @Nullable Server server;

    public SampleFailure(Problem problem) {
        this(List.of(problem), null);
    }

    /** The server is given where it answered, but cannot show its locks. */
    public SampleFailure(List<Problem> problems, @Nullable Server server) {
        this(problems, server, null);
    }

    SampleFailure(List<Problem> problems, @Nullable Server server, @Nullable Throwable bug) {
        super(problems.get(0).message(), bug, false, false);
        this.problems = List.copyOf(problems);
        this.server = server;
    }

    public List<Problem> problems() {
        return problems;
    }

    public Optional<Server> server() {
        return Optional.ofNullable(server);
    }
}
