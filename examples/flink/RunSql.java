import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** Runs files of one SQL statement each on a Flink inside this process, and prints each change to a query's result. */
public final class RunSql {
    public static void main(String[] files) throws Exception {
        String kafka = Objects.requireNonNull(System.getenv("KAFKA"), "set KAFKA to the broker's HOST:PORT");
        TableEnvironment flink = TableEnvironment.create(Configuration.fromMap(
                Map.of("parallelism.default", "1", "rest.bind-address", "127.0.0.1", "jobmanager.bind-host", "127.0.0.1")));
        for (String file : files) {
            TableResult result = flink.executeSql(Files.readString(Path.of(file)).replace("${KAFKA}", kafka));
            if (result.getResultKind() == ResultKind.SUCCESS_WITH_CONTENT) {
                result.collect().forEachRemaining(System.out::println);
            }
        }
    }
}
