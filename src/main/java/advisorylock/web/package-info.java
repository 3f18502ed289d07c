/** HTTP, TLS and JSON. No request does database work, and none can name a host to connect to. */
@NullMarked
package advisorylock.web;

import org.jspecify.annotations.NullMarked;
