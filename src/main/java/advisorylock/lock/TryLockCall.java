package advisorylock.lock;

import java.util.List;
import java.util.Optional;

/**
 * A statement that is nothing but one try for a lock: {@code SELECT pg_try_advisory_lock(42)} and its variants, or
 * {@code SELECT GET_LOCK('job', 0)}. If such a statement has ended and its session lacks the lock, it was refused.
 *
 * @param transactional whether the lock would end with the transaction
 * @param arguments the key's one or two arguments; empty unless the statement shows the value of each
 */
public record TryLockCall(Key.Form form, Mode mode, boolean transactional, List<Argument> arguments) {

    /** A key's argument, as the statement spells it. */
    public sealed interface Argument {}

    /** An integer on PostgreSQL. */
    public record Constant(long value) implements Argument {}

    /** {@code hashtext(text)} or, if extended, {@code hashtextextended(text, 0)}. */
    public record Hash(String text, boolean extended) implements Argument {}

    /** A name on MySQL or MariaDB, not yet lower-cased or cut as the server would show it. */
    public record Name(String text) implements Argument {}

    /**
     * Empty if the statement does anything else, is cut off, or has an argument that is NULL or invalid. A MySQL digest
     * is accepted too. The statement is only read, in linear time.
     */
    public static Optional<TryLockCall> parse(SqlText statement) {
        return statement.isCutOff() ? Optional.empty() : new TryLockParser(statement).parse();
    }

    /** The name that {@code GET_LOCK} was given, if the statement shows it. */
    public Optional<String> name() {
        return !arguments.isEmpty() && arguments.get(0) instanceof Name name
                ? Optional.of(name.text())
                : Optional.empty();
    }

    /** Leaves out the arguments, which are SQL literals. */
    @Override
    public String toString() {
        return "try for a " + mode + " " + form;
    }
}
