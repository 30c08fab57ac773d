#include "event/secret_kinds.h"

#include <glib.h>

/* To keep scrubbing linear, an expression that can fail after a repeat either bounds that repeat or
 * cannot start again inside it. */

/* The start of a word, also after an escaped line break or a percent-encoded byte. */
#define EDGE "(?:(?<![A-Za-z0-9])|(?<=\\\\[nrt]|%[0-9A-F]{2}))"

#define TAIL(least) "[\\w-]{" #least ",}+"

/* Unlike a name made of words, a key has a long run of letters and digits, or mixes all three. */
#define RANDOM "(?=[\\w-]{0,40}?[A-Za-z0-9]{20}|(?=[\\w-]{0,40}[A-Z])[\\w-]{0,40}[0-9][a-z])"

/* A variable, a template, a mask or a constant stands where a secret would, and is not one. */
#define NO_STAND_IN                                                                                \
    "(?!\\$[{(]|\\$(?:env:)?(?-i:[A-Z_][A-Z0-9_]*|[a-z_]+)\\b|\\{\\{|<[\\w -]{1,40}>|\\*{3}|"      \
    "(?:true|false|null|nil|none|undefined)(?![\\w-]))"

/* Quoted, maybe inside JSON text, and maybe cut off before its closing quote. */
#define QUOTED_VALUE                                                                               \
    "(?:\"\\K" NO_STAND_IN "(?:[^\"\\\\\\n]++|\\\\.)++|'\\K" NO_STAND_IN "[^'\\n]++|"              \
    "\\\\\"\\K" NO_STAND_IN "(?:[^\"\\\\\\n]++|\\\\[^\"\\n])++)"
#define BARE_VALUE "\\K" NO_STAND_IN "(?![=>{(\\\\])[^\\s'\"`&;]++"
#define VALUE "(?:" QUOTED_VALUE "|" BARE_VALUE ")"

/* After "name: " or "name = " comes prose or code more often than a secret. */
#define UNLIKE_PROSE                                                                               \
    "(?![./~])(?![\\w.]{1,80}[(\\[])(?=[^\\s'\"]{6})"                                              \
    "(?=[^\\s'\"]{0,80}[0-9!@#%^+]|[A-Za-z]{24})(?=[^\\s'\"]{0,80}[A-Za-z])"
#define ENDS_LINE "(?=[^\\s'\"(]{4,80}(?:\\r?\\n|$))"

/* The rest of a name such as SECRET_KEY_BASE, unless it says that the value is about the secret. */
#define NAME_END                                                                                   \
    "(?:[_-](?!file|path|dir|ur[il]|name|ids?\\b|type|count|limit|len|size|ttl|expir|endpoint|"    \
    "env|header|usage|budget|stdin|test)[a-z0-9]{1,20}+){0,3}+[0-9]{0,4}+(?:\\\\?[\"'])?\\]?"
#define SEPARATOR "[ \\t]{0,40}+(?::=|=>|[:=])[ \\t]{0,40}+"
#define NEXT_LINE "[ \\t]{0,8}+(?:\\r?\\n|\\\\n)"

/* What a declaration puts between a name and its value: ": str | None =", " string =", "[] =". */
#define TYPE_NAME "(?:&(?:'static )?)?[a-z][\\w.\\[\\]<>?]{0,40}+"
#define TYPED                                                                                      \
    "(?:\\?? ?: ?" TYPE_NAME "(?: ?\\| ?" TYPE_NAME "){0,3}+| string|\\[[0-9]{0,4}\\])"            \
    "(?: {1,40}+= {0,8}+|=(?=[\"']\\w))(?:SecretStr\\(|Field\\((?:default=)?)?"

/* The name is itself a value, and the secret is in the next member, which is called "value". */
#define THEN_VALUE                                                                                 \
    "(?:,?" NEXT_LINE "[ \\t]{1,80}+|(?-i:(?<=[A-Z\"'])),? {0,4}+)"                                \
    "(?:\\\\?[\"'])?\\bvalue(?:\\\\?[\"'])?"

/* In YAML: the lines of a block after | or >, or a word on a line of its own. */
#define BELOW                                                                                      \
    "(?:[|>][1-9+-]{0,2}+(?: #[^\\n]{0,80}+)?" NEXT_LINE "(?<indent>[ \\t]{1,80}+)\\K" NO_STAND_IN \
    "[^\\n]++(?:\\n++\\k<indent>[^\\n]*+)*+|" NEXT_LINE " {1,80}+" UNLIKE_PROSE                    \
    "(?=[^\\s:]{1,200}+(?:\\r?\\n|$))" BARE_VALUE ")"

#define ASSIGNED(spaced)                                                                           \
    NAME_END "(?:(?:" TYPED "| = ?" NEXT_LINE "[ \\t]{1,80}+|" SEPARATOR ")[bru]?" QUOTED_VALUE    \
             "|(?:" THEN_VALUE ")?" SEPARATOR BELOW "|" THEN_VALUE SEPARATOR VALUE                 \
             "|(?:=|" SEPARATOR spaced ")" BARE_VALUE ")"

/* Between the words of a command, which a backslash continues on the next line. */
#define GAP "(?:[ \\t]|\\\\\\r?\\n)++"
#define MAYBE_GAP "(?:" GAP ")?+"

/* More of the same command: an operator ends it, unless a closing quote follows. */
#define PLAIN "[^\\n|;&]{0,160}?"
#define QUOTED_OPERATOR "[|;&](?=[^\\n'\"]{0,160}+(?<![\\s=])['\"]\\s)"
#define ARGUMENTS PLAIN "(?:(?:\\\\\\r?\\n|" QUOTED_OPERATOR ")" PLAIN "){0,8}?"

/* A short option of the command that the cue names. */
#define OPTION(letter) ARGUMENTS "(?<=\\s)-" letter

/* What makes a command read a secret from its input. */
#define PLAIN_READERS "--password-stdin|--with-token|--passphrase-fd 0|gh secret set"
#define READER_CUES "sudo -|" PLAIN_READERS
#define READER                                                                                       \
    "(?:sudo(?: -[ugp] \\S{1,40}+| -[a-zA-Z]{1,4}+){0,3}? -(?:[a-zA-Z]{0,3}S|-stdin)|" PLAIN_READERS \
    ")"

/* A slash, which JSON may escape. */
#define SLASH "\\\\{0,3}+/"

#define KEY_LABEL "[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}"

const SecretKind secret_kinds[] = {
    /* Providers' keys and tokens. */
    {"sk-", EDGE "sk-(?:(?:ant|proj|svcacct|admin|or-v1)-" TAIL(8) "|" RANDOM TAIL(16) ")"},
    {"ghp_|gho_|ghu_|ghs_|ghr_|github_pat_",
     "(?:gh[pousr]_(?=[A-Za-z0-9]{16})|github_pat_)" TAIL(16)},
    {"glpat-|glrt-|gldt-|glptt-|glsa_|glc_", EDGE "gl[a-z]{1,3}[_-]" TAIL(20) "(?:\\.[\\w-]++)*+"},
    {"AKIA|ASIA|ABIA|ACCA", EDGE "A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}(?![A-Za-z0-9])"},
    {"AIza|GOCSPX-|ya29.", EDGE "(?:AIza" TAIL(30) "|GOCSPX-" TAIL(20) "|ya29\\.[\\w.-]{20,}+)"},
    {"xox|xapp-", "(?:xox[a-z]|xapp)-" TAIL(10)},
    {"sk_live_|sk_test_|rk_live_|rk_test_|whsec_",
     EDGE "(?:[sr]k_(?:live|test)|whsec)_(?=[A-Za-z0-9]{10})" TAIL(10)},
    {"npm_|hf_|gsk_|xai-|pplx-|r8_|sbp_|sb_secret_|dop_v1_|doo_v1_|shpat_|shpss_|shpca_|lin_api_|"
     "ntn_|dckr_pat_|nvapi-|tvly-|pypi-AgE|sntrys_|sntryu_|figd_|PMAK-|tskey-|sq0atp-|sq0csp-|"
     "lsv2_|pcsk_|nfp_|rubygems_|ATATT3|AGE-SECRET-KEY-|hvs.|dp.pt.|dp.st.",
     EDGE "(?:hvs\\.|dp\\.[ps]t\\.|(?=[\\w-]{20}))" RANDOM TAIL(20) "[=+/\\w-]*+"},
    {"dapi", EDGE "dapi[0-9a-f]{32}[\\w-]*+"},
    {"SG.", EDGE "SG\\.[\\w-]{16,32}\\." TAIL(16)},
    {"hooks.slack.com|api/webhooks|api\\/webhooks",
     "(?:hooks\\.slack\\.com" SLASH "[a-z]{1,12}|api" SLASH "webhooks" SLASH "[0-9]{10,24})" SLASH
     "\\K(?=[\\w/\\\\-]{16})(?:[\\w-]++|" SLASH ")++"},
    {":AA", "(?<=[0-9]{8}):\\KAA" TAIL(30)},
    {"eyJ", "(?:(?<![\\w-])|(?<=\\\\[nrt]|%[0-9A-F]{2}))eyJ" TAIL(8) "(?:\\.[\\w=-]++){1,4}+"},

    /* HTTP. */
    {"authorization",
     "(?i)authorization(?:\\\\?[\"'])?\\]?" SEPARATOR "(?:\\\\?[\"'])?"
     "(?:(?:bearer|basic|token|negotiate|apikey|bot) ++|" UNLIKE_PROSE ")" BARE_VALUE},
    {"bearer", "(?i)bearer {1,8}+\\K(?=[\\w.~+/=-]{0,40}[0-9]|[\\w.~+/=-]{20})[\\w.~+/=-]{8,}+"},
    {"Basic ", EDGE "Basic \\K(?=[\\w+/]{0,80}[0-9=]|(?:[\\w+/]{0,12}?[a-z][A-Z]){3})"
                    "[A-Za-z0-9+/]{8,}+={0,2}+(?![\\w.-]\\w)"},
    {"cookie",
     "(?i)cookie(?:: {0,8}+|(?<=--cookie) [\"']?)\\K[\\w.-]{1,80}+=" NO_STAND_IN "[^\\n'\"]++"},
    {"://|:\\/|:\\\\/|:\\\\\\/",
     ":" SLASH SLASH "(?:[^\\s:/'\"]{0,128}+:\\K(?![0-9]{1,5}[/?,\\\\])" NO_STAND_IN
     "(?:[^\\s/'\"]{1,256}|[^\\s@'\"]{1,128}+)(?=@[\\w\\[$])|\\K[A-Za-z0-9]{20,128}+(?=@))"},
    {"%3A%2F%2F", "(?i)%3A%2F%2F[\\w.-]{0,128}+%3A\\K(?![0-9]{1,5}%2F)[\\w.~%-]{1,256}?(?=%40)"},
    {"@tcp(|@tcp4(|@tcp6(|@unix(",
     "(?:[^\\s:]{0,128}+://)?+[^\\s:]{0,128}+:\\K(?!%[sv]@)" NO_STAND_IN
     "\\S{1,256}?(?=@(?:tcp[46]?|unix)\\()",
     SECRET_AT_STRING},
    {"sig=|signature=", "(?i)(?<=[?&-])sig(?:nature)?=\\K[\\w%+/=-]{16,}+"},

    /* Named values: assignments, JSON, YAML, headers and query strings. */
    {"pass|pwd",
     "(?i)(?:(?<!\\b1)pass(?:word|wd|phrase)|(?<=[a-z0-9]_)(?:pass|pwd)|(?<=;)pwd|(?-i:\\bPASS(?==[^\\s;]{4}))|(?<=\")(?:pass|pwd)(?=\"))"
     "(?<!/passwd)" ASSIGNED("(?:" UNLIKE_PROSE "|" ENDS_LINE ")")},
    {"secret|token|credential",
     "(?i)(?:secret(?:key|accesskey)?|(?<!unexpected |unrecognized )token|credentials?)" ASSIGNED(
         UNLIKE_PROSE)},
    {"key",
     "(?i)(?:(?<=api|api[_-]|access|access[_-]|private|private[_-]|account|auth[_-]|"
     "signing[_-]|encryption[_-]|master[_-]|license[_-]|subscription-|client-)|"
     "(?-i:(?<=[A-Z]_)(?<!PUBLIC_|CACHE_|PRIMARY_|SORT_)(?=KEY))|(?<=[?&])(?=key=[\\w-]{16}))"
     "key" ASSIGNED(UNLIKE_PROSE)},
    {"jwt=|_pat=", "(?:JWT|_PAT)=" VALUE},
    {"key=", "\\bKEY=" UNLIKE_PROSE VALUE},
    {"key provided|password ", "(?i)(?:key provided:|(?<!-)password) " UNLIKE_PROSE BARE_VALUE},
    {"_auth|\"auth\"", "(?i)(?:_auth ?= ?|\"auth\": ?)\"?\\K[A-Za-z0-9+/]{12,}+=*+"},
    {"<password>|identified by '|password '",
     "(?i)<password>\\K" NO_STAND_IN "[^<\\n]++|(?:identified by|password) " QUOTED_VALUE},

    /* Command lines. */
    {"-pass|-token|-secret|-key|-apikey|-storepass",
     "(?i)--?(?!no-|with-)(?:[a-z]{1,20}-){0,3}(?:(?:store|key)?pass(?:word|wd|phrase)?|token|secret|"
     "(?:api|access|secret|private)-?key)" GAP "(?![-<|/]|[0-9]>)" VALUE,
     SECRET_AT_WORD},
    {"_access_key |_token |Token ", "(?i)(?:(?<=aws_secret)_access_key|(?<=aws_session)_token|"
                                    "(?<=_auth)token)" GAP UNLIKE_PROSE VALUE},
    {"mysql|mariadb", "(?:mysql|mariadb)" OPTION("p") VALUE},
    {"sshpass|docker login|podman login|az login|mongo",
     "(?:sshpass|[a-z]+ login|mongo(?:sh|dump|restore)?(?= -| mongo))" OPTION("p") MAYBE_GAP
     "(?![0-9]{2,5}\\b)" VALUE},
    {"sqlcmd", "sqlcmd" OPTION("P") MAYBE_GAP VALUE},
    {"nuget push", "nuget push" OPTION("k") GAP VALUE},
    {"secret set ", "secret set" OPTION("(?:b|-body)") "(?:=|" GAP ")" VALUE},
    {"secrets set ", "(?<=user-)secrets set [^\\s-]\\S{0,80}+" GAP VALUE},
    {"--from-literal", "--from-literal(?:=|" GAP ")[\"']?[\\w.-]{1,80}+=" VALUE},
    {" pass:", "(?<=-passin|-passout|-pass) pass:" VALUE},
    {"-SecureString ", "(?i)(?<=ConvertTo)-SecureString (?:-String )?" QUOTED_VALUE},
    {READER_CUES,
     "(?:echo(?: -n)?|printf(?: '?%s'?)?) (?=(?:'[^'\\n]{1,200}+'|\"[^\"\\n]{1,200}+\"|[^\\s|]{1,200}+)" MAYBE_GAP
     "\\|\\s{0,80}+" ARGUMENTS READER ")" VALUE,
     SECRET_AT_PIPE},
    {READER_CUES, READER ARGUMENTS "<<<" MAYBE_GAP VALUE},
    {"setx |ENV |set -x |set -gx ",
     "(?:setx|ENV|set -g?x) \\w{0,60}?(?:PASSWORD|SECRET|TOKEN|API_KEY)" GAP "(?!=)" VALUE},
    {"redis-cli", "redis-cli" OPTION("a") GAP VALUE},
    {"curl ", "curl" OPTION("(?:[a-zA-Z#0-9]{0,8}?[uU]|-(?:proxy-)?user=?)") MAYBE_GAP
     "(?:\\\\?[\"'])?(?:[\\w.@+${}-]{0,80}+:(?!//)" BARE_VALUE "|" UNLIKE_PROSE
     "\\K[\\w-]{8,200}+(?=:[\"']?(?:\\s|$)))"},
    {"curl ", "curl" OPTION("[a-zA-Z]{0,8}?b") MAYBE_GAP
     "(?:[\"']\\K[\\w.-]{1,80}+=" NO_STAND_IN "[^\\n'\"]++|\\K[\\w.-]{1,80}+=" NO_STAND_IN
     "\\S++)"},
    {"bundle config",
     "bundle config(?: set| --\\w{1,10}+){0,3}+ [\\w:/-]{1,80}+\\.[\\w./-]{1,80}+ [\"']?[\\w.@+-]{1,80}+:" BARE_VALUE},
    {" -u |--user ",
     "(?: -u|--user)" GAP
     "[\"']?(?<user>[\\w.@+-]{2,80}+):(?!//|[0-9]{1,5}\\b|\\k<user>\\s)" BARE_VALUE},

    /* Private keys: whole, without their end, and without their beginning. */
    {"-----BEGIN|---- BEGIN", "-{4,5} ?BEGIN " KEY_LABEL "(?=[\\s\\S]{0,200}?[A-Za-z0-9+/]{16})"
                              "(?:[^-]++|-(?!-{3,4} ?END ))*+(?:-{4,5} ?END " KEY_LABEL ")?"},
    {"-----END", "[^-]{16,}+-----END " KEY_LABEL, SECRET_AT_BASE64},
};

const size_t secret_kind_count = G_N_ELEMENTS(secret_kinds);
