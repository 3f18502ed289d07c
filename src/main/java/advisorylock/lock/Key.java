package advisorylock.lock;

/** What an application locked: a number on PostgreSQL, a name on MySQL and MariaDB. */
public record Key(Form form, long number, String name) {

    /** Keys of different forms never conflict, even where they read alike. */
    public enum Form {
        /** PostgreSQL's one bigint. */
        NUMBER,
        /** PostgreSQL's two integers, packed into the number. */
        PAIR,
        /** A pair in a key space that only extensions can use; the name is that space's {@code objsubid}. */
        EXTENSION,
        /** A MySQL name, which the server has lower-cased. */
        FOLDED_NAME,
        /** A MariaDB name, case-sensitive and cut for display. */
        CUT_NAME,
        /** The locking service's {@code namespace/name}; the number is the length of the namespace. */
        SERVICE
    }

    /** MariaDB shows this many characters of a longer name. */
    public static final int SHOWN_CHARACTERS = 64;

    public static Key number(long number) {
        return new Key(Form.NUMBER, number, "");
    }

    public static Key pair(int first, int second) {
        return new Key(Form.PAIR, ((long) first << 32) | Integer.toUnsignedLong(second), "");
    }

    public static Key named(Form form, String name) {
        return new Key(form, 0, name);
    }

    public static Key service(String namespace, String name) {
        return new Key(Form.SERVICE, namespace.length(), namespace + "/" + name);
    }

    public int first() {
        return (int) (number >> 32);
    }

    public int second() {
        return (int) number;
    }

    /** The key as its application would write it. */
    public String text() {
        return switch (form) {
            case NUMBER -> Long.toString(number);
            case PAIR -> first() + "," + second();
            case EXTENSION -> first() + "," + second() + "," + name;
            case FOLDED_NAME, CUT_NAME, SERVICE -> name;
        };
    }

    public boolean isPerDatabase() {
        return form == Form.NUMBER || form == Form.PAIR || form == Form.EXTENSION;
    }

    /** Whether different locks can look like this one: MariaDB cuts long names and shows odd bytes as "?". */
    public boolean isAmbiguous() {
        return form == Form.CUT_NAME && (name.length() >= SHOWN_CHARACTERS || name.indexOf('?') >= 0);
    }

    @Override
    public int hashCode() {
        return hash(number, name);
    }

    /** Multiplies, since {@link Long#hashCode} gives a grid of pairs only a few distinct values. */
    static int hash(long number, String name) {
        return (int) ((number * 0x9E3779B97F4A7C15L) >>> 32) + name.hashCode();
    }
}
