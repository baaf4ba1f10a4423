FROM maven:3-eclipse-temurin-17 AS build
WORKDIR /build
COPY . .
RUN mvn -B -q -Dquick -Dmaven.test.skip package && mkdir /opt/turnlog && cp -r turnlog examples target/lib /opt/turnlog

FROM eclipse-temurin:17-jre
COPY --from=build /opt/turnlog /opt/turnlog
# The first demo writes the class archive that makes later starts quick.
RUN /opt/turnlog/turnlog demo >/dev/null && useradd --uid 10001 --create-home turnlog && install -d -o turnlog /data
USER 10001
ENV TURNLOG_DATA_DIR=/data
ENTRYPOINT ["/opt/turnlog/turnlog"]
