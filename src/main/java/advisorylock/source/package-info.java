/** One server to one sample. All SQL and all JDBC live in this package and below it. */
@NullMarked
package advisorylock.source;

import org.jspecify.annotations.NullMarked;
