/** Advisory locks from {@code pg_locks}. */
@NullMarked
package advisorylock.source.postgres;

import org.jspecify.annotations.NullMarked;
