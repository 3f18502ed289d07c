/**
 * One member's connection. {@link MemberPool} is a HikariCP pool of one. It gets its connections from {@link
 * MemberDataSource}, which logs in over a {@link ConnectionSocket} with a password from a {@link PasswordSource}.
 */
@NullMarked
package advisorylock.source.pool;

import org.jspecify.annotations.NullMarked;
