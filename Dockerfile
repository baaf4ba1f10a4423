# The first base needs a JDK of 17 or later and Maven, and the second a Java runtime and useradd.
ARG BUILD_BASE=maven:3-eclipse-temurin-17
ARG RUN_BASE=eclipse-temurin:17-jre

FROM ${BUILD_BASE} AS build
WORKDIR /build
COPY . .
RUN mvn -B -q -Dquick -Dmaven.test.skip package && mkdir /opt/turnlog && cp -r turnlog examples target/lib /opt/turnlog

FROM ${RUN_BASE}
COPY --from=build /opt/turnlog /opt/turnlog
# The first demo writes the class archive that makes later starts quick.
RUN /opt/turnlog/turnlog demo >/dev/null && useradd --uid 10001 --create-home turnlog && install -d -m 700 -o turnlog /data
USER 10001
ENV TURNLOG_DATA_DIR=/data
ENTRYPOINT ["/opt/turnlog/turnlog"]
