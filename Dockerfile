ARG BUILD_IMAGE=maven:3.9-eclipse-temurin-17
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /build
COPY . .
RUN mvn --batch-mode -Dmaven.test.skip=true package
# Only the modules that the exporter and its drivers load. jlink leaves out the class-data archive,
# without which the JVM starts slower and takes more memory, so -Xshare:dump writes one.
RUN jlink --output runtime --no-header-files --no-man-pages --strip-java-debug-attributes \
      --add-modules java.logging,java.management,java.naming,java.security.jgss,java.security.sasl,java.sql,jdk.crypto.ec,jdk.httpserver,jdk.management,jdk.net,jdk.unsupported \
    && runtime/bin/java -Xshare:dump

FROM ${BASE_IMAGE}
LABEL org.opencontainers.image.title="advisory-lock-exporter" \
      org.opencontainers.image.description="Prometheus exporter for PostgreSQL advisory locks and MySQL/MariaDB user-level locks"
COPY --from=build /build/runtime /opt/java
COPY --from=build /build/target/advisory-lock-exporter /opt/advisory-lock-exporter
# The saved state. Any user of the root group may write it too, as OpenShift's are.
RUN install -d -m 770 -o 65534 -g 0 /var/lib/advisory-lock-exporter
VOLUME /var/lib/advisory-lock-exporter
ENV JAVA_HOME=/opt/java \
    STATE_DIRECTORY=/var/lib/advisory-lock-exporter \
    LANG=C.UTF-8 \
    PATH=/opt/advisory-lock-exporter/bin:$PATH
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65534:65534
EXPOSE 10187
ENTRYPOINT ["advisory-lock-exporter"]
