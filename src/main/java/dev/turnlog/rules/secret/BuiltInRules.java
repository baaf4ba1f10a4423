package dev.turnlog.rules.secret;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rules that {@code --redact} turns on. A miss is better than a ruined transcript, so none goes by entropy. */
final class BuiltInRules {
    static final String URL_PASSWORD = "url-password";

    /** Raise this with any change to what is masked, so that shippers send again what it affects. */
    static final int CHANGES = 0;

    /** A token starts a word, or follows a terminal's colour code or an encoded space or equals sign. */
    private static final String WORD_START = "(?:(?<![A-Za-z0-9])|(?<=[\\[;]\\d{1,2}m|%3[Dd]|%20))";

    private static final Pattern KEY_MATERIAL = Pattern.compile("[A-Za-z0-9+/]{40}");
    private static final int PRIVATE_KEY_CHARS = 20_000;

    /** Where two overlap the earlier one names the mask, so those that know a secret by its own shape come first. */
    static final List<BuiltInRule> ALL = List.of(
            // A key whose end was cut off still has its lines of base64.
            rule(
                    "private-key",
                    "-----BEGIN",
                    "-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
                            + "(?:[^-]*+(?:-[^-]++){0,300}+-{5,6}END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
                            + "|[\\r\\n][A-Za-z0-9+/=\\r\\n]{60,}+)",
                    key -> key.end() - key.start() <= PRIVATE_KEY_CHARS
                            && KEY_MATERIAL.matcher(key.group()).find()),
            token("aws-access-key", "AKIA ASIA ABIA ACCA", "(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])"),
            token("google-api-key", "AIza", "AIza[\\w-]{35}"),
            token("google-oauth-secret", "GOCSPX-", "GOCSPX-[\\w-]{28}"),
            token("google-oauth-token", "ya29.", "ya29\\.[\\w.-]{40,}+"),
            token("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", "do[opr]_v1_[a-f0-9]{64}"),
            token("alibaba-access-key", "LTAI", "LTAI[A-Za-z0-9]{16,20}+(?![A-Za-z0-9])"),
            token("vault-token", "hvs. hvb.", "hv[sb]\\.[\\w-]{24,}+"),
            token("doppler-token", "dp.pt. dp.st. dp.sa.", "dp\\.(?:pt|st|sa)\\.[\\w.-]{40,}+"),
            token("databricks-token", "dapi", "dapi[a-f0-9]{32}(?![A-Za-z0-9])"),
            token("tailscale-key", "tskey-", "tskey-[a-z]{3,10}-[\\w-]{20,}+"),
            token("1password-token", "ops_ey", "ops_ey[A-Za-z0-9+/=_-]{60,}+"),
            token("grafana-token", "glsa_ glc_ey", "glsa_\\w{32,}+|glc_ey[A-Za-z0-9+/=]{30,}+"),
            token("sentry-token", "sntrys_ sntryu_", "sntry[su]_[\\w+/=]{60,}+"),
            token("anthropic-key", "sk-ant-", "sk-ant-[a-z]{3,5}\\d\\d-[\\w-]{40,}+"),
            token("openrouter-key", "sk-or-v1-", "sk-or-v1-[a-f0-9]{64}"),
            token("openai-key", "sk-", "sk-(?:(?:proj|svcacct|admin)-[\\w-]{40,}+|[A-Za-z0-9]{32,}+)"),
            token("huggingface-token", "hf_", "hf_[A-Za-z0-9]{34,}+"),
            token("groq-key", "gsk_", "gsk_[A-Za-z0-9]{48,}+"),
            token("xai-key", "xai-", "xai-[A-Za-z0-9]{60,}+"),
            token("replicate-token", "r8_", "r8_[A-Za-z0-9]{37,}+"),
            token("perplexity-key", "pplx-", "pplx-[A-Za-z0-9]{48,}+"),
            token(
                    "github-token",
                    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
                    "gh[pousr]_[A-Za-z0-9]{36,}+|github_pat_\\w{60,}+"),
            token(
                    "gitlab-token",
                    "glpat- gldt- glrt- glptt-",
                    "gl(?:pat|dt|rt|ptt)-[\\w-]{20,}+(?:\\.[a-z0-9]{2}\\.[a-z0-9]{9})?"),
            token("atlassian-token", "ATATT3 ATCTT3", "AT[AC]TT3[\\w=-]{100,}+"),
            token("linear-key", "lin_api_", "lin_api_\\w{32,}+"),
            token("notion-token", "ntn_", "ntn_[A-Za-z0-9]{40,}+"),
            token("postman-key", "PMAK-", "PMAK-[a-f0-9]{24}-[a-f0-9]{34}"),
            token("slack-token", "xox xapp-", "(?:xox[abeoprs]|xapp)-\\d[A-Za-z0-9-]{16,}+"),
            token(
                    "slack-webhook",
                    "hooks.slack",
                    "hooks\\.slack\\.com/(?:services|workflows|triggers)/(?<secret>[A-Za-z0-9/]{30,}+)"),
            token(
                    "discord-webhook",
                    "discord",
                    "discord(?:app)?\\.com/api/webhooks/\\d{15,22}/(?<secret>[\\w-]{60,}+)"),
            token("sendgrid-key", "SG.", "SG\\.[\\w-]{22}\\.[\\w-]{43}"),
            token(
                    "stripe-key",
                    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_",
                    "(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{24,}+"),
            token("square-token", "sq0atp- sq0csp-", "sq0(?:atp|csp)-[\\w-]{22,}+"),
            token("shopify-token", "shpat_ shpca_ shppa_ shpss_", "shp(?:at|ca|pa|ss)_[A-Za-z0-9]{32,}+"),
            token("npm-token", "npm_", "npm_[A-Za-z0-9]{36,}+"),
            token("pypi-token", "pypi-Ag", "pypi-Ag[\\w-]{50,}+"),
            token("rubygems-key", "rubygems_", "rubygems_[a-f0-9]{48}"),
            token("docker-token", "dckr_pat_ dckr_oat_", "dckr_[po]at_[\\w-]{27,}+"),
            token("age-key", "AGE-SECRET", "AGE-SECRET-KEY-1[A-Z0-9]{58}"),
            token("jwt", "eyJ", "(?<![_-])eyJ[\\w-]{10,}+\\.eyJ[\\w-]{10,}+\\.[\\w-]{16,}+"),
            rule("telegram-token", ":AA", "(?<=\\d{8}):(?<secret>AA[\\w-]{33})", match -> true),
            rule("azure-sas", "sig=", "(?<=[?&])sig=(?<secret>[A-Za-z0-9%]{43,}+)", match -> true),
            rule(
                    URL_PASSWORD,
                    "://",
                    "://[^\\s:/@\"'<>]{0,256}+:(?<secret>[^\\s/@\"'<>]{3,256}+)@",
                    url -> !Assignments.isPlaceholder(url.group("secret"))),
            rule(
                    "authorization",
                    "authorization",
                    "(?i)authorization[\"']?[ \\t]{0,4}[:=,][ \\t]{0,4}[\"']?(?:bearer|basic|token|bot|apikey)[ \\t]{1,4}"
                            + "(?<secret>[\\w.~+/=-]{8,}+)",
                    header -> Assignments.isCredential(header.group("secret"))),
            new BuiltInRule("assignment", Assignments.KEYWORDS, Assignments.EXPRESSION, Assignments::isSecret));

    private BuiltInRules() {}

    private static BuiltInRule token(String name, String prefixes, String expression) {
        return rule(
                name, prefixes, WORD_START + "(?:" + expression + ")", token -> !Assignments.isFiller(token.group()));
    }

    private static BuiltInRule rule(String name, String keywords, String expression, Predicate<Matcher> isSecret) {
        return new BuiltInRule(name, List.of(keywords.split(" ")), Pattern.compile(expression), isSecret);
    }
}
