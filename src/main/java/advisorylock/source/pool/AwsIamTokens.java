package advisorylock.source.pool;

import static java.util.Objects.requireNonNull;

import advisorylock.config.Endpoint;
import advisorylock.lock.Problem.Reason;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.profiles.ProfileFileSupplier;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;

/** Signs an RDS token for each login. */
final class AwsIamTokens implements PasswordSource {

    /** All members share the credentials, which the SDK keeps until they are about to expire. */
    static final AwsIamTokens SHARED = new AwsIamTokens(AwsIamTokens::usualSources, Clock.systemUTC());

    private static final Duration TOKEN_LIFETIME = Duration.ofMinutes(15);
    private static final Pattern REGION_IN_HOST =
            Pattern.compile("\\.([a-z]+(?:-[a-z]+){1,3}-\\d+)\\.(?:rds\\.)?amazonaws\\.com(?:\\.cn)?\\.?$");
    private static final Pattern STS_STATUS = Pattern.compile("Service: Sts, Status Code: (\\d{3})");

    private final SharedLookup<AwsCredentials> credentials;
    private final SharedLookup<Region> defaultRegion =
            new SharedLookup<>(() -> new DefaultAwsRegionProviderChain()::getRegion);
    private final Clock wallClock;

    /** AWS judges a token by the time of day, so this clock must follow when the machine's is corrected. */
    AwsIamTokens(Supplier<Supplier<AwsCredentials>> newSource, Clock wallClock) {
        this.credentials = new SharedLookup<>(newSource);
        this.wallClock = wallClock;
    }

    private static Supplier<AwsCredentials> usualSources() {
        return DefaultCredentialsProvider.builder()
                .profileFile(ProfileFileSupplier.defaultSupplier())
                // Otherwise one failure of the pod's own role would leave us on its node's role for good.
                .reuseLastProviderEnabled(false)
                .build()::resolveCredentials;
    }

    @Override
    public String password(Endpoint member, String user, Deadline deadline) throws LoginFailure {
        String region = region(member, deadline);
        AwsCredentials identity = credentials(deadline);
        SdkHttpRequest connect = SdkHttpRequest.builder()
                .method(SdkHttpMethod.GET)
                .protocol("https")
                .host(member.configuredHost())
                .port(member.address().port())
                .encodedPath("/")
                .putRawQueryParameter("Action", "connect")
                .putRawQueryParameter("DBUser", user)
                .build();
        SdkHttpRequest signed = AwsV4HttpSigner.create()
                .sign(request -> request.identity(identity)
                        .request(connect)
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "rds-db")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region)
                        .putProperty(AwsV4HttpSigner.AUTH_LOCATION, AwsV4HttpSigner.AuthLocation.QUERY_STRING)
                        .putProperty(AwsV4HttpSigner.EXPIRATION_DURATION, TOKEN_LIFETIME)
                        .putProperty(AwsV4HttpSigner.SIGNING_CLOCK, wallClock))
                .request();
        return signed.getUri().toString().substring("https://".length());
    }

    /** The host name goes before the exporter's own region, since the database may be in another. */
    private String region(Endpoint member, Deadline deadline) throws LoginFailure {
        String configured = requireNonNull(member.awsIam()).region();
        if (!configured.isEmpty()) {
            return configured;
        }
        Matcher inHost = REGION_IN_HOST.matcher(member.configuredHost());
        if (inHost.find()) {
            return inHost.group(1);
        }
        try {
            return defaultRegion
                    .get(deadline)
                    .orElseThrow(AwsIamTokens::noRegion)
                    .id();
        } catch (CompletionException e) {
            throw noRegion();
        }
    }

    private static LoginFailure noRegion() {
        return new LoginFailure(
                Reason.AUTH, "the AWS region is not known", "Set aws-region to the region of the database.");
    }

    private AwsCredentials credentials(Deadline deadline) throws LoginFailure {
        try {
            return credentials
                    .get(deadline)
                    .orElseThrow(() -> new LoginFailure(
                            Reason.AUTH,
                            "the source of AWS credentials did not answer within sampling.timeout",
                            "Check that the exporter can reach AWS STS, or whatever else gives it credentials."));
        } catch (CompletionException e) {
            // The SDK's message can quote what a source answered, so only the status is taken from it.
            Matcher status = STS_STATUS.matcher(String.valueOf(e.getMessage()));
            if (status.find()) {
                throw new LoginFailure(
                        Reason.AUTH,
                        "AWS STS refused to give credentials, with HTTP status " + status.group(1),
                        "Check the role's ARN, and that its trust policy admits the exporter's service account or user.");
            }
            throw new LoginFailure(
                    Reason.AUTH,
                    "no AWS credentials were found",
                    "Give the exporter an AWS role through its service account, task or instance, or set"
                            + " AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. If it has a role, check that it can reach"
                            + " AWS STS.");
        }
    }
}
