/**
 * The running exporter. {@code Daemon} connects the parts. {@code Fleet} decides which members exist, {@code Scheduler}
 * when each is sampled, and {@code ElasticWorkQueue} on which thread. {@code Reloader} follows the configuration, and {@code
 * StateRecovery} and {@code StateSaveScheduler} carry the tracker's state across restarts.
 */
@NullMarked
package advisorylock.daemon;

import org.jspecify.annotations.NullMarked;
