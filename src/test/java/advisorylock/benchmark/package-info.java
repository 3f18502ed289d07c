/** Compares the exporter's cost with postgres_exporter's and sql_exporter's. {@code tools/benchmark} runs it. */
@NullMarked
package advisorylock.benchmark;

import org.jspecify.annotations.NullMarked;
