#!/bin/sh
# Stands in for the script of this name in Kafka's distribution, which is no Maven artifact.
set -eu
here=$(dirname "$0")
mvn -B -q -f "$here" dependency:copy-dependencies
exec java -Xmx512m -cp "$here/target/lib/*" org.apache.kafka.connect.cli.ConnectStandalone "$@"
