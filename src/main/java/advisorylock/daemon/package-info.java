/** Sampling loops, reload and shutdown. */
@NullMarked
package advisorylock.daemon;

import org.jspecify.annotations.NullMarked;
