/** Previous state, a sample and the time give new state and events. No I/O and no clock. */
@NullMarked
package advisorylock.track;

import org.jspecify.annotations.NullMarked;
