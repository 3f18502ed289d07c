/** User-level and locking-service locks from the Performance Schema of MySQL and MariaDB. */
@NullMarked
package advisorylock.source.mysql;

import org.jspecify.annotations.NullMarked;
