/** What the exporter remembers across restarts, as bytes: in a file, and for its peers. */
@NullMarked
package advisorylock.storage;

import org.jspecify.annotations.NullMarked;
