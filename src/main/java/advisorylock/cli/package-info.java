/** {@code main} and the commands. */
@NullMarked
package advisorylock.cli;

import org.jspecify.annotations.NullMarked;
