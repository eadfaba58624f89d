# From the repository's root, after mvn package:
#   docker build --file docker/Dockerfile --tag odradek .
# The base needs Java 17 or later, bash and useradd. Nothing is downloaded.
ARG BASE_IMAGE=eclipse-temurin:25-jre

FROM ${BASE_IMAGE} AS unpacked
ADD dist/target/odradek-*.tar.gz /archive/
COPY docker/bin /image
RUN mv /archive/odradek-* /kafka && mv /image /kafka/docker/bin && chown -R 0:0 /kafka && chmod -R 755 /kafka/docker/bin

FROM ${BASE_IMAGE}
COPY --from=unpacked /kafka /opt/kafka
RUN /opt/kafka/docker/bin/lay-out

ENV PATH=$PATH:/opt/kafka/bin
USER 1000:0
WORKDIR /home/appuser
VOLUME /var/lib/kafka/data
EXPOSE 9092
HEALTHCHECK --interval=3s --timeout=5s --start-period=150s CMD ["/opt/kafka/docker/bin/health"]
CMD ["/etc/kafka/docker/run"]
