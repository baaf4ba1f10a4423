package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.PlainObject;
import com.nimbusds.jose.crypto.MACSigner;
import dev.turnlog.ingest.remote.Sender;
import dev.turnlog.read.query.ThreadScope;
import dev.turnlog.testing.Issuer;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IdentityTokensTest {
    private static final String KIM = "{'sub':'1','email':'kim@example.com'}";
    private Issuer issuer;
    private TokenFile file;

    @TempDir
    Path folder;

    @BeforeEach
    void start() throws Exception {
        issuer = new Issuer();
    }

    @AfterEach
    void stop() {
        issuer.close();
    }

    private void allow(String entries) throws IOException {
        String json = Script.json(entries.replace("ISSUER", "'issuer':'" + issuer.url + "','audience':'turnlog'"))
                .toString();
        file = new TokenFile(Files.writeString(folder.resolve("tokens"), json), notice -> {});
    }

    private Optional<Pass> passOf(String claims) {
        return file.passOf(issuer.token(claims));
    }

    private static ThreadScope labelled(String name, String... values) {
        return new ThreadScope(Set.of(), Set.of(), Map.of(name, Set.of(values)));
    }

    @Test
    void aPersonSeesTheirOwnThreadsAndThoseOfTheirGroups() throws IOException {
        allow(
                "{'staff':{ISSUER,'scope':{'labels':{'owner':'{email}'}}},'teams':{ISSUER,'scope':{'labels':{'team':'{groups}'}}},"
                        + "'audit':{ISSUER,'claims':{'groups':['security','legal']},'scope':'all'}}");
        Pass kim = passOf(KIM).orElseThrow();
        assertThat(List.of(kim.entry(), kim.who(), kim.scope()))
                .containsExactly("staff", "kim@example.com", Scope.limitedTo(labelled("owner", "kim@example.com")));
        assertThat(passOf("{'email':'kim@example.com','groups':['pay','web']}")
                        .orElseThrow()
                        .scope()
                        .threads())
                .isEqualTo(labelled("owner", "kim@example.com").or(labelled("team", "pay", "web")));
        assertThat(passOf("{'email':'kim@example.com','groups':['legal']}")
                        .orElseThrow()
                        .scope()
                        .isAll())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"{STAFF,AUDIT}", "{AUDIT,STAFF}"})
    void anEntryCountsUntilItExpiresWhateverOthersNameThePerson(String order) throws IOException {
        String entries = order.replace("STAFF", "'staff':{ISSUER,'scope':{'labels':{'owner':'{email}'}}}")
                .replace("AUDIT", "'audit':{ISSUER,'scope':'all','expires':'%s'}");
        allow(entries.formatted("2020-01-02"));
        Pass after = passOf(KIM).orElseThrow();
        assertThat(after.scope()).isEqualTo(Scope.limitedTo(labelled("owner", "kim@example.com")));
        assertThat(after.hasExpired()).isFalse();

        // An open socket looks its scope up again when its pass ends.
        Instant soon = Instant.now().plusSeconds(120);
        allow(entries.formatted(soon));
        Pass before = passOf("{'email':'kim@example.com','exp':99999999999}").orElseThrow();
        assertThat(before.scope().isAll()).isTrue();
        assertThat(before.expires()).isEqualTo(soon);
    }

    @Test
    void aPersonWhoseEntriesHaveAllExpiredIsStillKnown() throws IOException {
        allow("{'audit':{ISSUER,'scope':'all','expires':'2020-01-02'}}");
        Pass kim = passOf(KIM).orElseThrow();
        assertThat(kim.who()).isEqualTo("kim@example.com");
        assertThat(kim.hasExpired()).isTrue();
    }

    @Test
    void anUnverifiedEmailMatchesNoClaimOfAnEntry() throws IOException {
        allow("{'admins':{ISSUER,'claims':{'email':['kim@example.com']},'scope':'all'}}");

        assertThat(passOf("{'sub':'1','email':'kim@example.com','email_verified':true}"))
                .isPresent();
        assertThat(passOf("{'sub':'2','email':'kim@example.com','email_verified':false}"))
                .isEmpty();
    }

    @Test
    void aJobShipsWithItsPlatformsToken() throws IOException {
        allow(
                "{'ci':{ISSUER,'claims':{'repository_owner':'acme'},'name':'{repository}','scope':'ship','labels':{'owner':'{repository}','run':'#{run_id}'}}}");
        assertThat(passOf("{'repository_owner':'acme','repository':'acme/shop','run_id':7}")
                        .orElseThrow()
                        .scope())
                .isEqualTo(Scope.toShip(new Sender("ci/acme/shop", Map.of("owner", "acme/shop", "run", "#7"))));
        assertThat(passOf("{'repository_owner':'other','repository':'other/shop','run_id':7}"))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'exp':1}",
                "{'exp':null}",
                "{'nbf':99999999999}",
                "{'aud':'other'}",
                "{'aud':null}",
                "{'iss':'https://other.invalid'}",
                "{'email':null}",
                "{'email':''}",
                "{'email':'*'}",
                "{'email':[]}",
                "{'email_verified':false}",
                "{'user':'..'}",
                "{'user':'a/../lee'}",
                "{'user':null}"
            })
    void aTokenThatIsNotWholeAndInForceIsRefused(String fault) throws IOException {
        allow("{'staff':{ISSUER,'scope':{'labels':{'owner':'{email}'},'folders':['/home/{user}']}}}");
        ObjectNode good = Script.json(KIM).put("user", "kim");
        assertThat(passOf(good.toString())).isPresent();
        assertThat(passOf(good.setAll(Script.json(fault)).toString())).isEmpty();
    }

    @Test
    void aTokenThatTheIssuerHasNotSignedIsRefused() throws Exception {
        allow("{'staff':{ISSUER,'scope':'all'}}");
        var claims = new com.nimbusds.jose.Payload(issuer.claims(KIM).toString());
        var bySecret = new JWSObject(new JWSHeader(JWSAlgorithm.HS256), claims);
        bySecret.sign(new MACSigner(new byte[32]));
        String[] other = issuer.token("{'sub':'2'}").split("\\.", -1);
        assertThat(List.of(
                        new PlainObject(claims).serialize(),
                        bySecret.serialize(),
                        other[0] + "." + claims.toBase64URL() + "." + other[2],
                        "a.b.c",
                        ""))
                .allMatch(token -> file.passOf(token).isEmpty());
    }

    @Test
    void keysMayRotateAndAnIssuerThatIsDownLetsNobodyNewIn() throws Exception {
        allow("{'staff':{ISSUER,'scope':'all'}}");
        String admitted = issuer.token(KIM);
        String ofOldKey = issuer.token(KIM);
        assertThat(file.passOf(admitted)).isPresent();
        issuer.rotate();
        assertThat(passOf(KIM)).isPresent();
        assertThat(file.passOf(ofOldKey)).isEmpty();
        issuer.close();
        assertThat(file.passOf(admitted)).isPresent();
        assertThatThrownBy(() -> passOf(KIM)).isInstanceOf(IssuerKeys.Unreachable.class);
    }

    @Test
    void aStaticTokenMayBeItsHashAndMayExpire() throws IOException {
        String token = UUID.randomUUID().toString();
        allow("{'old':{'sha256':'%s','expires':'2020-01-02','scope':'all'}}"
                .formatted(Tokens.hash(token).toUpperCase(Locale.ROOT)));
        assertThat(file.passOf(token).orElseThrow().expires()).isEqualTo("2020-01-02T00:00:00Z");
        assertThat(file.passOf(Tokens.hash(token))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            'issuer':'http://id.example.com','audience':'a','scope':'all' | https://
            'issuer':'http://localhost@example.com','audience':'a','scope':'all' | https://
            'issuer':'https://id.example.com','scope':'all' | "audience"
            ISSUER,'scope':'all','claim':{} | "claims"
            ISSUER,'scope':'{role}' | a scope is
            ISSUER,'scope':{'folders':['{home}']} | absolute
            ISSUER,'scope':'all','expires':'soon' | "expires"
            'sha256':'abc','scope':'all' | 64
            """)
    void aWrongEntryStopsTheStart(String entry, String cause) {
        assertThatThrownBy(() -> allow("{'a':{" + entry + "}}"))
                .hasMessageContaining("entry 1")
                .hasMessageContaining(cause);
    }
}
