package advisorylock.source.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.mysql.cj.MysqlConnection;
import com.mysql.cj.Query;
import com.mysql.cj.interceptors.QueryInterceptor;
import com.mysql.cj.log.Log;
import com.mysql.cj.protocol.Message;
import com.mysql.cj.protocol.Resultset;
import com.mysql.cj.protocol.ServerSession;
import java.util.Arrays;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the driver's first query from failing on a variable that the server lacks. The driver chooses the variables by
 * the version in the server's greeting, which a proxy or MariaDB's {@code --version} option can make misleading. The
 * exporter needs none of those that vary, so each becomes NULL.
 */
@SuppressWarnings("TypeParameterUnusedInFormals") // the driver's signatures
public final class DriverStartupQueryFix implements QueryInterceptor {
    private static final Pattern VARIES_BY_VERSION =
            Pattern.compile("@@(transaction_isolation|tx_isolation|query_cache_size|query_cache_type|language)\\b");

    private boolean fixed;

    @Override
    public <M extends Message> @Nullable M preProcess(M packet) {
        if (!fixed) {
            byte[] bytes = packet.getByteBuffer();
            Matcher variable = VARIES_BY_VERSION.matcher(new String(bytes, 0, packet.getPosition(), ISO_8859_1));
            while (variable.find()) {
                Arrays.fill(bytes, variable.start(), variable.end(), (byte) ' ');
                System.arraycopy("NULL".getBytes(ISO_8859_1), 0, bytes, variable.start(), 4);
                fixed = true;
            }
        }
        // Null has the driver send the packet.
        return null;
    }

    @Override
    public QueryInterceptor init(MysqlConnection connection, Properties properties, Log log) {
        return this;
    }

    @Override
    public <T extends Resultset> @Nullable T preProcess(Supplier<String> sql, Query query) {
        return null;
    }

    @Override
    public <T extends Resultset> @Nullable T postProcess(
            Supplier<String> sql, Query query, T result, ServerSession session) {
        return null;
    }

    @Override
    public boolean executeTopLevelOnly() {
        return true;
    }

    @Override
    public void destroy() {}
}
