/** State and rules to totals, verdicts and the chosen detail: the one thing that metrics, API and CLI all show. */
@NullMarked
package advisorylock.report;

import org.jspecify.annotations.NullMarked;
