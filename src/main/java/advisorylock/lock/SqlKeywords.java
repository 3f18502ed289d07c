package advisorylock.lock;

import java.util.Set;

/** The words that {@link LiteralMasker} knows. They are a fixed vocabulary, so showing one reveals no value. */
final class SqlKeywords {
    /** Statements that start so work on rows or tables, and are shown in outline. */
    static final Set<String> DATA_VERBS = words("""
            analyze call cluster delete explain insert lock merge optimize refresh reindex replace select table truncate
            update vacuum values with""");

    /** So are statements that start with one of these and then one of {@link #SCHEMA_OBJECTS}. */
    static final Set<String> SCHEMA_VERBS = words("alter create drop rename");

    static final Set<String> SCHEMA_OBJECTS =
            words("index materialized schema sequence table temp temporary trigger type unique unlogged view");

    /** The name of a table or the like follows these. */
    static final Set<String> BEFORE_OBJECT = words("""
            add analyze cluster column concurrently constraint drop exists index into join lock only references schema
            sequence table tables trigger truncate type update vacuum view""");

    /** A condition or an assignment follows these. */
    static final Set<String> BEFORE_COLUMN = words("and having not on or set where");

    /** These follow the column in a condition or an assignment. */
    static final Set<String> COMPARISONS = words("= < > ! between ilike in is like not");

    /** A value may follow these, even before the statement's first bracket or operator. */
    static final Set<String> BEFORE_VALUE = words("by case comment default limit returning select value values");

    private static final Set<String> OTHERS = words("""
            abort access all any array as asc at begin bigint boolean cascade cast chain check checkpoint close
            collate commit committed conflict copy cross current_date current_timestamp cursor database date
            deallocate declare deferrable desc discard distinct do duplicate else end escape except exclusive
            execute extension false fetch first flush for foreign from full function global grant group if ignore inner
            int integer intersect interval isolation json jsonb key last lateral left level listen local locked
            mode names no nothing notify nowait null nulls offset order outer over partition password prepare prepared
            primary procedure read recursive release repeatable reset revoke right role rollback row rows
            savepoint serializable session share show skip start system text then time timestamp timestamptz to
            transaction true union unlisten unlock use user using uuid when work write zone""");

    private SqlKeywords() {}

    static boolean contains(SqlToken token) {
        String word = token.lowerCase();
        return token.kind() == SqlToken.Kind.WORD
                && (OTHERS.contains(word)
                        || DATA_VERBS.contains(word)
                        || SCHEMA_VERBS.contains(word)
                        || SCHEMA_OBJECTS.contains(word)
                        || BEFORE_OBJECT.contains(word)
                        || BEFORE_COLUMN.contains(word)
                        || BEFORE_VALUE.contains(word)
                        || COMPARISONS.contains(word));
    }

    private static Set<String> words(String text) {
        return Set.of(text.split("\\s+"));
    }
}
