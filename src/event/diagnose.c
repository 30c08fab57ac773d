#include "event/diagnose.h"

#include "base/embedded.h"
#include "event/error_asides.h"
#include "event/error_clean.h"
#include "event/error_language.h"
#include "event/error_mask.h"
#include "event/error_rules.h"
#include "event/literals.h"

#define MAX_CAUSE 300

/* A pattern sees this many bytes of a long line on each side of its literal. */
#define REACH 600

#define FIRST_SIGNAL_STATUS 129

/* Where the literal of a rule occurs. */
typedef struct {
    guint rule, offset;
} Hit;

struct Diagnoser {
    ErrorCleaner *cleaner;
    char *extra_rules;
    GArray *rules;
    Literals *literals; /* of the rules, in their order */
    Matcher *matcher;
    Regex *aside;          /* compiled at first use */
    GPtrArray *hits;       /* for each rank, an array of Hit */
    const char **examined; /* for each rule, the end of the text that it last failed on */
    GString *unhandled, *signature;
    char exit_type[sizeof "exit_-4294967295"];
};

typedef struct {
    Text text;
    Text status;  /* the N of a first line "Exit code N" */
    Text output;  /* what follows that line, or else all the text */
    Text opening; /* the line in which the agent, and not a command, speaks */
} Message;

typedef struct {
    const ErrorRule *rule;
    Text line;
    Captures captures;
} Finding;

static ErrorRule *rule_at(const Diagnoser *diagnoser, guint index)
{
    return &g_array_index(diagnoser->rules, ErrorRule, index);
}

static void index_rules(Diagnoser *diagnoser)
{
    guint count = diagnoser->rules->len;
    g_autofree Text *literals = g_new(Text, count);
    for (guint i = 0; i < count; i++) {
        literals[i] = rule_at(diagnoser, i)->pattern.literal;
        if (rule_at(diagnoser, i)->rank == diagnoser->hits->len)
            g_ptr_array_add(diagnoser->hits, g_array_new(false, false, sizeof(Hit)));
    }
    diagnoser->literals = literals_new(literals, count);
    diagnoser->examined = g_new0(const char *, count);
}

Diagnoser *diagnoser_new(const char *extra_rules, GError **error)
{
    g_autoptr(Diagnoser) diagnoser = g_new0(Diagnoser, 1);
    diagnoser->cleaner = error_cleaner_new();
    diagnoser->extra_rules = g_strdup(extra_rules);
    diagnoser->rules = error_rules_new();
    diagnoser->matcher = matcher_new();
    diagnoser->hits = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    diagnoser->unhandled = g_string_new(NULL);
    diagnoser->signature = g_string_new(NULL);
    Text built_in = text_of(embedded_text("schemas/error-rules.conf"));
    if (!error_rules_read(diagnoser->rules, text_of(diagnoser->extra_rules), true, error) ||
        !error_rules_read(diagnoser->rules, built_in, false, error))
        return NULL;
    index_rules(diagnoser);
    return g_steal_pointer(&diagnoser);
}

void diagnoser_free(Diagnoser *diagnoser)
{
    if (!diagnoser)
        return;
    error_cleaner_free(diagnoser->cleaner);
    g_array_unref(diagnoser->rules);
    g_free(diagnoser->extra_rules);
    literals_free(diagnoser->literals);
    matcher_free(diagnoser->matcher);
    g_ptr_array_unref(diagnoser->hits);
    g_free((gpointer)diagnoser->examined);
    regex_free(diagnoser->aside);
    g_string_free(diagnoser->unhandled, true);
    g_string_free(diagnoser->signature, true);
    g_free(diagnoser);
}

Text diagnoser_clean(Diagnoser *diagnoser, Text message)
{
    return error_clean(diagnoser->cleaner, message);
}

/* The value of an exit status, which Windows may give as negative; -1 if `text` is none. */
static gint64 status_value(Text text)
{
    Text digits = text_from(text, text_has_prefix(text, TEXT("-")));
    gint64 value = 0;
    if (!digits.len || digits.len > 10)
        return -1;
    for (size_t i = 0; i < digits.len; i++) {
        if (!g_ascii_isdigit(digits.data[i]))
            return -1;
        value = value * 10 + (digits.data[i] - '0');
    }
    return value;
}

/* A command's output may quote anything, so it is never the opening, unless a signal ended the
 * command: then the agent says why on the first line. */
static Message message_split(Text text)
{
    Message message = {.text = text, .output = text};
    Text rest = text;
    message.opening = text_cut(&rest, '\n');
    Text first =
        text_from(message.opening, text_has_prefix(text, TEXT("Error: ")) ? strlen("Error: ") : 0);
    if (!text_has_prefix(first, TEXT("Exit code ")))
        return message;
    Text status = text_from(first, strlen("Exit code "));
    gint64 value = status_value(status);
    if (value < 0)
        return message;
    message.status = status;
    message.output = text_trim(rest);
    if (value >= FIRST_SIGNAL_STATUS)
        message.opening = text_cut(&rest, '\n');
    return message;
}

static void on_literal(void *context, guint rule, size_t offset)
{
    Diagnoser *diagnoser = context;
    Hit hit = {rule, (guint)offset};
    diagnoser->examined[rule] = NULL;
    g_array_append_val(diagnoser->hits->pdata[rule_at(diagnoser, rule)->rank], hit);
}

static size_t line_start(Text text, size_t offset)
{
    size_t least = text_clip(text, offset - MIN(offset, REACH)).len;
    const char *line_break = text_find_last((Text){text.data + least, offset - least}, '\n');
    return line_break ? (size_t)(line_break + 1 - text.data) : least;
}

/* A location such as " --> a.rs:1:2" comes with the diagnostic above it. */
static Text line_around(Text text, size_t offset)
{
    size_t start = line_start(text, offset);
    Text rest = text_clip(text_from(text, start), offset - start + REACH);
    Text line = text_cut(&rest, '\n');
    if (!start || !text_has_prefix(text_from(text, offset), TEXT("--> ")))
        return line;
    size_t above = line_start(text, start - 1);
    return (Text){text.data + above, start - above + line.len};
}

/* Whether the match just found in `line` follows the mark of a warning or a skip. A line that is
 * all of the output is no aside. */
static bool is_aside(Diagnoser *diagnoser, const Message *message, Text line)
{
    Text before = {line.data, (size_t)(matcher_group(diagnoser->matcher, 0).data - line.data)};
    if (!before.len || line.len >= message->output.len)
        return false;
    if (!diagnoser->aside)
        diagnoser->aside = error_aside_regex_new();
    return matcher_find(diagnoser->matcher, diagnoser->aside, before, 0) == MATCH_FOUND;
}

static void try_hit(Diagnoser *diagnoser, const Message *message, Hit hit, Finding *finding)
{
    ErrorRule *rule = rule_at(diagnoser, hit.rule);
    const char *at = message->text.data + hit.offset;
    const char **examined = &diagnoser->examined[hit.rule];
    if (*examined && at + rule->pattern.literal.len <= *examined)
        return;
    if (rule->pattern.opens_message && at >= message->opening.data + message->opening.len)
        return;
    Text line = line_around(message->text, hit.offset);
    if (rule->pattern.opens_message && line.data != message->opening.data)
        return;
    *examined = line.data + line.len;
    Captures captures;
    if (error_pattern_match(&rule->pattern, diagnoser->matcher, line, &captures) &&
        !is_aside(diagnoser, message, line))
        *finding = (Finding){rule, line, captures};
}

/* Within a rank the first line wins, and on that line the first rule. */
static void find_in_rank(Diagnoser *diagnoser, const Message *message, const GArray *hits,
                         Finding *finding)
{
    for (guint i = 0; i < hits->len; i++) {
        Hit hit = g_array_index(hits, Hit, i);
        if (finding->rule &&
            message->text.data + hit.offset >= finding->line.data + finding->line.len)
            break;
        if (!finding->rule || rule_at(diagnoser, hit.rule) < finding->rule)
            try_hit(diagnoser, message, hit, finding);
    }
}

static Finding find_cause(Diagnoser *diagnoser, const Message *message)
{
    Finding finding = {0};
    literals_scan(diagnoser->literals, message->text, on_literal, diagnoser);
    for (guint rank = 0; rank < diagnoser->hits->len; rank++) {
        GArray *hits = diagnoser->hits->pdata[rank];
        if (!hits->len)
            continue;
        if (!finding.rule)
            find_in_rank(diagnoser, message, hits, &finding);
        g_array_set_size(hits, 0);
    }
    return finding;
}

static guint64 fingerprint_of(Text first, Text second)
{
    guint64 hash = text_hash(second, text_hash(first, FINGERPRINT_VERSION));
    return hash ? hash : 1;
}

static void describe_finding(Diagnoser *diagnoser, const Finding *finding, Diagnosis *diagnosis)
{
    const ErrorRule *rule = finding->rule;
    error_pattern_say(diagnoser->signature, rule->wording, &finding->captures);
    diagnosis->declined = rule->declined;
    diagnosis->type = rule->type;
    diagnosis->category = rule->category;
    diagnosis->language = rule->language;
    Text lines = finding->line;
    diagnosis->cause = text_cut(&lines, '\n');
    diagnosis->signature = text_trim(text_of_string(diagnoser->signature));
    diagnosis->fingerprint = fingerprint_of(rule->type, diagnosis->signature);
    guint64 kind = fingerprint_of(rule->type, finding->captures.texts[CAPTURE_CODE]);
    diagnosis->coarse_fingerprint =
        rule->type.len ? text_hash(rule->language, kind) : diagnosis->fingerprint;
}

/* A tool states its error first, and a command last. But several lines from a command, none of
 * which reads as an error, may be a file's contents: they tell errors apart and are not shown. */
static void describe_unmatched(Diagnoser *diagnoser, const Message *message, Diagnosis *diagnosis)
{
    Text rest = message->output;
    const char *last_break = message->status.len ? text_find_last(rest, '\n') : NULL;
    if (last_break)
        rest = text_from(rest, (size_t)(last_break + 1 - rest.data));
    diagnosis->cause = text_cut(&rest, '\n');
    error_mask_words(diagnoser->signature, text_clip(diagnosis->cause, REACH));
    if (!message->output.len) {
        diagnosis->cause = message->text;
        g_string_printf(diagnoser->signature, "Exit code %.*s with no output",
                        TEXT_ARGS(message->status));
    }
    Text masked = text_of_string(diagnoser->signature);
    diagnosis->signature = last_break ? TEXT(SIGNATURE_NO_CAUSE) : masked;
    diagnosis->fingerprint = fingerprint_of(last_break ? diagnosis->signature : TEXT(""), masked);
    diagnosis->coarse_fingerprint = diagnosis->fingerprint;
}

static Text unnamed_type(Diagnoser *diagnoser, Text status)
{
    if (!status.len)
        return TEXT("unknown");
    g_snprintf(diagnoser->exit_type, sizeof diagnoser->exit_type, "exit_%.*s", TEXT_ARGS(status));
    return text_of(diagnoser->exit_type);
}

void diagnose(Diagnoser *diagnoser, Text message, Text path, Text command, Diagnosis *diagnosis)
{
    *diagnosis = (Diagnosis){.type = TEXT("unknown")};
    if (!message.len)
        return;
    message = error_without_handled(text_clip(message, ERROR_MESSAGE_MAX), diagnoser->unhandled);
    Message parts = message_split(message);
    Finding finding = find_cause(diagnoser, &parts);
    g_string_truncate(diagnoser->signature, 0);
    diagnosis->type = (Text){0};
    if (finding.rule)
        describe_finding(diagnoser, &finding, diagnosis);
    else
        describe_unmatched(diagnoser, &parts, diagnosis);

    diagnosis->cause = text_clip(text_trim(diagnosis->cause), MAX_CAUSE);
    if (!diagnosis->type.len)
        diagnosis->type = unnamed_type(diagnoser, parts.status);
    /* An error that no rule names may well be the agent's own, which the file has no part in. */
    if (!finding.rule || finding.rule->infers_language) {
        bool named = finding.rule && finding.rule->type.len;
        diagnosis->language = error_language(parts.text, named ? path : TEXT(""), command);
    }
}

bool signature_states_cause(Text signature)
{
    g_autofree char *text = text_dup(signature);
    return !g_regex_match_simple(
        "^(Exit code \\S+ with no output|" SIGNATURE_NO_CAUSE
        "|(?i:[[:punct:]\\s…$+<=>^`|~]|\\b(an?|the|with|unknown|errors?|occurred|"
        "fail(ed|ure)?|exit(ed)?|returned|code|status|command|process|script|make|elifecycle)\\b)*+)$",
        text, 0, 0);
}
