package advisorylock.lock;

import advisorylock.lock.SqlToken.Kind;
import advisorylock.lock.TryLockCall.Argument;
import advisorylock.lock.TryLockCall.Constant;
import advisorylock.lock.TryLockCall.Hash;
import advisorylock.lock.TryLockCall.Name;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one statement for {@link TryLockCall#parse}. */
final class TryLockParser {
    private static final Pattern POSTGRES_FUNCTION = Pattern.compile("pg_try_advisory_(xact_)?lock(_shared)?");
    private static final Pattern INTEGER = Pattern.compile("[-+]?[0-9]{1,30}");
    private static final Set<String> INTEGER_TYPES = Set.of("bigint", "int8", "integer", "int", "int4");
    private static final Set<String> TEXT_TYPES = Set.of("text", "varchar");

    /** An argument with one of these may well be NULL, and then the function neither locks nor is refused. */
    private static final Set<String> NULLABLE = Set.of("null", "nullif", "select", "case");

    private static final int MAX_NESTING = 8;

    private final Engine engine;
    private final List<SqlToken> tokens;
    private int position;
    private boolean invalid;

    TryLockParser(SqlText statement) {
        engine = statement.engine();
        tokens = SqlTokenizer.tokenize(statement);
    }

    Optional<TryLockCall> parse() {
        if (!skip("select")) {
            return Optional.empty();
        }
        skip("*", "from");
        skip("pg_catalog", ".");
        String function = next().lowerCase().replace("`", "");
        Matcher postgres = POSTGRES_FUNCTION.matcher(function);
        if (!(engine == Engine.POSTGRESQL ? postgres.matches() : function.equals("get_lock")) || !skip("(")) {
            return Optional.empty();
        }
        List<@Nullable Argument> arguments = new ArrayList<>();
        do {
            arguments.add(argument());
        } while (skip(","));
        if (!skip(")") || !skipEnding() || invalid || arguments.size() > 2) {
            return Optional.empty();
        }
        if (engine != Engine.POSTGRESQL) {
            Key.Form form = engine == Engine.MYSQL ? Key.Form.FOLDED_NAME : Key.Form.CUT_NAME;
            List<Argument> name = arguments.get(0) instanceof Name known ? List.of(known) : List.of();
            return Optional.of(new TryLockCall(form, Mode.EXCLUSIVE, false, name));
        }
        boolean pair = arguments.size() == 2;
        List<Argument> known = new ArrayList<>();
        for (Argument argument : arguments) {
            if (argument != null) {
                known.add(asInteger(argument, pair ? Integer.SIZE : Long.SIZE));
            }
        }
        return invalid
                ? Optional.empty()
                : Optional.of(new TryLockCall(
                        pair ? Key.Form.PAIR : Key.Form.NUMBER,
                        postgres.group(2) == null ? Mode.EXCLUSIVE : Mode.SHARED,
                        postgres.group(1) != null,
                        known.size() == arguments.size() ? List.copyOf(known) : List.of()));
    }

    /** Skips a cast, an alias, {@code LIMIT 1} and a semicolon, and says whether that is all. */
    private boolean skipEnding() {
        if (skip(":", ":") && !next().isName()) {
            return false;
        }
        boolean announced = skip("as");
        SqlToken alias = peek(0);
        if (((alias.isName() || alias.kind() == Kind.STRING) && !alias.is("limit")) || announced) {
            invalid |= next().kind() == Kind.UNCLOSED;
        }
        skip("limit", "1");
        skip(";");
        return position == tokens.size();
    }

    /** Moves to the comma or bracket after an argument. Null if the statement does not show its value. */
    private @Nullable Argument argument() {
        int start = position;
        Argument value = value(0);
        int valueEnd = position;
        position = start;
        for (int depth = 0; position < tokens.size() && (depth > 0 || !(peek(0).is(",") || peek(0).is(")"))); ) {
            SqlToken token = next();
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            invalid |= NULLABLE.contains(token.lowerCase()) || token.kind() == Kind.STRAY || token.is(";");
        }
        invalid |= position == start;
        return position == valueEnd ? value : null;
    }

    /** A literal or a hash of one, with any brackets and casts. A literal is a {@link Name} until it is cast. */
    private @Nullable Argument value(int nesting) {
        if (nesting > MAX_NESTING) {
            return null;
        }
        Argument value;
        if (skip("cast", "(")) {
            value = value(nesting + 1);
            value = skip("as") ? cast(value) : null;
            value = skip(")") ? value : null;
        } else if (skip("(")) {
            value = value(nesting + 1);
            value = skip(")") ? value : null;
        } else if (skip("hashtext", "(")) {
            value = value(nesting + 1) instanceof Name text && skip(")") ? new Hash(text.text(), false) : null;
        } else if (skip("hashtextextended", "(")) {
            value = value(nesting + 1) instanceof Name text && skip(",", "0", ")") ? new Hash(text.text(), true) : null;
        } else {
            value = literal();
        }
        while (skip(":", ":")) {
            value = cast(value);
        }
        return value;
    }

    private @Nullable Argument literal() {
        String sign = skip("-") ? "-" : "";
        SqlToken token = next();
        String text = token.text();
        if (token.kind() == Kind.NUMBER) {
            // MySQL would turn the number into a name by rules of its own.
            return engine == Engine.POSTGRESQL && INTEGER.matcher(text).matches()
                    ? asInteger(new Name(sign + text), Long.SIZE)
                    : null;
        }
        boolean plain = text.startsWith("'") || (text.startsWith("\"") && engine != Engine.POSTGRESQL);
        // What a backslash means depends on the session. U+FFFD stands for a byte of another encoding.
        if (token.kind() != Kind.STRING
                || !sign.isEmpty()
                || !plain
                || text.contains("\\")
                || text.contains("\uFFFD")) {
            return null;
        }
        String quote = text.substring(0, 1);
        return new Name(text.substring(1, text.length() - 1).replace(quote + quote, quote));
    }

    private @Nullable Argument cast(@Nullable Argument value) {
        String type = next().lowerCase();
        if (value != null && INTEGER_TYPES.contains(type)) {
            return asInteger(value, type.equals("bigint") || type.equals("int8") ? Long.SIZE : Integer.SIZE);
        }
        return value instanceof Name && TEXT_TYPES.contains(type) ? value : null;
    }

    /** Marks the statement invalid where the server raises an error, since an error looks just like a refusal. */
    private Argument asInteger(Argument value, int bits) {
        if (value instanceof Hash hash) {
            invalid |= hash.extended() && bits < Long.SIZE;
            return value;
        }
        String digits = value instanceof Name name ? name.text().strip() : Long.toString(((Constant) value).value());
        if (!INTEGER.matcher(digits).matches() || new BigInteger(digits).bitLength() >= bits) {
            invalid = true;
            return value;
        }
        return new Constant(Long.parseLong(digits));
    }

    /** Moves past these words and symbols, if all of them come next. */
    private boolean skip(String... expected) {
        for (int i = 0; i < expected.length; i++) {
            if (!peek(i).is(expected[i])) {
                return false;
            }
        }
        position += expected.length;
        return true;
    }

    private SqlToken next() {
        SqlToken token = peek(0);
        position++;
        return token;
    }

    private SqlToken peek(int ahead) {
        return position + ahead < tokens.size() ? tokens.get(position + ahead) : SqlToken.NONE;
    }
}
