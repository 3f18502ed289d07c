/** Naming a hold: the user's rules and the built-in catalogue. */
@NullMarked
package advisorylock.rule;

import org.jspecify.annotations.NullMarked;
