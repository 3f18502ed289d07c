/**
 * The words that all engines share. Durations and moments are nanoseconds, unless a name says otherwise. A moment
 * (a name that ends in {@code At} or {@code Since}) counts from 1970 on the exporter's {@link advisorylock.lock.Clock}.
 *
 * <dl>
 *   <dt>cluster<dd>Servers that hold the same data: a primary and its replicas.
 *   <dt>member<dd>One address in a cluster. The <i>server</i> is whatever answers there.
 *   <dt>sample<dd>One look at a server's locks.
 *   <dt>key<dd>What an application locks: a number on PostgreSQL, a name on MySQL.
 *   <dt>acquisition<dd>One taking of a key, as a sample shows it.
 *   <dt>hold<dd>One session's having one key, followed from sample to sample. The session is its <i>holder</i>.
 *   <dt>lock<dd>The name that a rule gives to holds, such as {@code flyway}. Its <i>policy</i> has the limits.
 *   <dt>waiter<dd>A session in the server's queue for a key.
 *   <dt>poller<dd>A session that keeps trying for a key without queueing. Waiters and pollers are <i>contenders</i>.
 *   <dt>evidence, proof<dd>What the server itself shows about a hold's age.
 *   <dt>gap<dd>A time without usable samples, in which a key may have been released and taken again.
 *   <dt>overdue<dd>Past the policy's limit.
 *   <dt>interrupted<dd>Lost, or no longer exclusive, because of a restart or a failover.
 *   <dt>slot<dd>What tells sessions apart on one server at one moment, such as the pid.
 * </dl>
 */
@NullMarked
package advisorylock.lock;

import org.jspecify.annotations.NullMarked;
