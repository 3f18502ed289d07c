package advisorylock.rule;

import static advisorylock.harness.Engine.MYSQL;
import static advisorylock.harness.Engine.POSTGRESQL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import advisorylock.harness.Launcher;
import advisorylock.harness.OnServers;
import advisorylock.harness.Server;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rules compute hashes and case folds without a server, and must get what a server does. */
class ServerAgreementIT {

    @OnServers(POSTGRESQL)
    void textKeysHashAsOnTheServer(Launcher launcher) throws SQLException {
        Random random = new Random(6);
        try (Server server = launcher.shared();
                PreparedStatement hash = server.session("hasher")
                        .connection()
                        .prepareStatement("SELECT hashtext(t), hashtextextended(t, 0) FROM (SELECT ?::text) v(t)")) {
            for (int length = 0; length < 300; length++) {
                String text = random.ints(length % 50, 1, length % 2 == 0 ? 0x80 : 0xD000)
                        .mapToObj(Character::toString)
                        .collect(Collectors.joining());
                hash.setString(1, text);
                ResultSet row = hash.executeQuery();
                row.next();
                assertThat(HashText.hash(text)).isEqualTo(row.getInt(1));
                assertThat(HashText.extended(text)).isEqualTo(row.getLong(2));
            }
        }
    }

    @OnServers(MYSQL)
    void everyCharacterFoldsAsOnTheServer(Launcher launcher) {
        String all = IntStream.range(1, 0xFFFE)
                .filter(c -> !Character.isSurrogate((char) c))
                .mapToObj(Character::toString)
                .collect(Collectors.joining());
        try (Server server = launcher.shared()) {
            String folded = server.query("SELECT LOWER(CONVERT(X'"
                    + HexFormat.of().formatHex(all.getBytes(UTF_8)) + "' USING utf8) COLLATE utf8_general_ci)");
            assertThat(MysqlNames.onMysql(all)).isEqualTo(folded);
        }
    }
}
