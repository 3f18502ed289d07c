package advisorylock.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.util.Map;

/** A whole HTTP response, in memory. */
@SuppressWarnings("ArrayRecordComponent") // answers are never compared
record Answer(int status, Map<String, String> headers, byte[] body) {
    static final String TEXT = "text/plain; charset=utf-8";
    static final String JSON = "application/json";

    /** The server copies each write into a buffer of twice its size, and keeps that for the connection. */
    private static final int WRITE_BYTES = 32 * 1024;

    Answer(int status, String contentType, byte[] body) {
        this(status, Map.of("Content-Type", contentType), body);
    }

    static Answer text(int status, String line) {
        return new Answer(status, TEXT, (line + "\n").getBytes(UTF_8));
    }

    void sendTo(HttpExchange exchange) throws IOException {
        headers.forEach(exchange.getResponseHeaders()::set);
        int length = exchange.getRequestMethod().equals("HEAD") ? 0 : body.length;
        exchange.sendResponseHeaders(status, length == 0 ? -1 : length);
        for (int sent = 0; sent < length; sent += WRITE_BYTES) {
            exchange.getResponseBody().write(body, sent, Math.min(WRITE_BYTES, length - sent));
        }
    }
}
