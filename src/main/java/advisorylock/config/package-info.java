/** HOCON to immutable records, and the secrets and certificates that it names. {@code reference.conf} has the defaults. */
@NullMarked
package advisorylock.config;

import org.jspecify.annotations.NullMarked;
