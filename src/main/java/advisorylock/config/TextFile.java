package advisorylock.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads the small text files that make up a configuration. */
final class TextFile {
    static final int MAX_MEBIBYTES = 4;

    private TextFile() {}

    /** The text without a byte-order mark. Throws {@link BadValue} with the cause. */
    static String read(Path file) {
        int limit = MAX_MEBIBYTES << 20;
        try (InputStream input = Files.newInputStream(file)) {
            byte[] bytes = input.readNBytes(limit + 1);
            if (bytes.length > limit) {
                throw new BadValue(file + " is larger than the limit of " + MAX_MEBIBYTES + " MiB");
            }
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw new BadValue(file + " is not UTF-8 text; save it as UTF-8");
        } catch (NoSuchFileException e) {
            throw new BadValue(file + " does not exist");
        } catch (AccessDeniedException e) {
            throw new BadValue(file + " cannot be read by the user " + System.getProperty("user.name"));
        } catch (IOException e) {
            throw new BadValue(file + " cannot be read: " + e.getMessage());
        }
    }
}
