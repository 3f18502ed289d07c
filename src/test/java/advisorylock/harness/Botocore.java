package advisorylock.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Python's AWS library, as an independent signer of RDS tokens. It signs without the network. */
public record Botocore(String region, String accessKey, String secretKey, String sessionToken) {
    private static final Path PYTHON = Path.of("/usr/bin/python3");
    private static final String SIGN = """
            import datetime, sys
            region, key, secret, session, host, port, user, moment = sys.argv[1:]
            class Fixed(datetime.datetime):
                @classmethod
                def utcnow(cls): return cls.strptime(moment, '%Y%m%dT%H%M%SZ')
                @classmethod
                def now(cls, tz=None): return cls.utcnow().replace(tzinfo=tz)
            import botocore.session
            client = botocore.session.get_session().create_client('rds', region, aws_access_key_id=key,
                aws_secret_access_key=secret, aws_session_token=session or None)
            datetime.datetime = Fixed
            print(client.generate_db_auth_token(host, int(port), user))
            """;

    /** The token must be what botocore gives at the token's own time, but for the order of its parameters. */
    public void assertSigned(String token, String host, int port, String user) {
        if (!Files.isExecutable(PYTHON)) {
            throw Coverage.skip("python3-botocore");
        }
        String moment = token.replaceFirst(".*X-Amz-Date=(\\w+).*", "$1");
        ProcessBuilder python = new ProcessBuilder(
                PYTHON.toString(),
                "-c",
                SIGN,
                region,
                accessKey,
                secretKey,
                sessionToken,
                host,
                "" + port,
                user,
                moment);
        python.environment().clear();
        python.environment().put("HOME", "/nonexistent");
        python.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        Result signed = Child.run(python);
        if (signed.stderr().contains("No module named 'botocore'")) {
            throw Coverage.skip("python3-botocore");
        }
        assertThat(token).startsWith(host + ":" + port + "/?");
        assertThat(parts(token))
                .containsExactlyInAnyOrderElementsOf(
                        parts(signed.orFail().stdout().strip()));
    }

    private static List<String> parts(String token) {
        return List.of(token.split("[?&]", -1));
    }
}
