#include "event/scrub.h"

#include "event/literals.h"
#include "event/matcher.h"
#include "event/secret_kinds.h"

#define REDACTED TEXT("[REDACTED]")

/* Hiding one secret can lay bare the start of another, so passes repeat until one finds nothing.
 * A text that needs more than this many was built for it, and is hidden whole. */
#define MAX_PASSES 6

#define MAX_WORD 64
#define MAX_STRING 256
#define MAX_PIPE 320

typedef struct {
    size_t start, end;
} Span;

struct Scrubber {
    Literals *cues;
    GByteArray *cue_kinds;
    Regex **regexes; /* by kind, compiled at first use */
    Matcher *matcher;
    GArray *secrets; /* Span */
    GString *previous;
    Text text; /* being searched */
};

Scrubber *scrubber_new(void)
{
    Scrubber *scrubber = g_new0(Scrubber, 1);
    g_autoptr(GArray) cues = g_array_new(false, false, sizeof(Text));
    scrubber->cue_kinds = g_byte_array_new();
    for (guint8 kind = 0; kind < secret_kind_count; kind++) {
        for (Text rest = text_of(secret_kinds[kind].cues); rest.len;) {
            Text cue = text_cut(&rest, '|');
            g_array_append_val(cues, cue);
            g_byte_array_append(scrubber->cue_kinds, &kind, 1);
        }
    }
    scrubber->cues = literals_new(&g_array_index(cues, Text, 0), cues->len);
    scrubber->regexes = g_new0(Regex *, secret_kind_count);
    scrubber->matcher = matcher_new();
    scrubber->secrets = g_array_new(false, false, sizeof(Span));
    scrubber->previous = g_string_new(NULL);
    return scrubber;
}

void scrubber_free(Scrubber *scrubber)
{
    if (!scrubber)
        return;
    for (size_t kind = 0; kind < secret_kind_count; kind++)
        regex_free(scrubber->regexes[kind]);
    g_free((gpointer)scrubber->regexes);
    literals_free(scrubber->cues);
    g_byte_array_unref(scrubber->cue_kinds);
    matcher_free(scrubber->matcher);
    g_array_unref(scrubber->secrets);
    g_string_free(scrubber->previous, true);
    g_free(scrubber);
}

static const Regex *kind_regex(Scrubber *scrubber, guint kind)
{
    if (!scrubber->regexes[kind]) {
        g_autofree char *source = g_strconcat("\\G(?:", secret_kinds[kind].regex, ")", NULL);
        g_autoptr(GError) error = NULL;
        scrubber->regexes[kind] = regex_new(text_of(source), &error);
        g_assert_no_error(error);
    }
    return scrubber->regexes[kind];
}

static size_t word_start(Text text, size_t offset)
{
    size_t least = offset - MIN(offset, MAX_WORD);
    while (offset > least &&
           (g_ascii_isalnum(text.data[offset - 1]) || text.data[offset - 1] == '-'))
        offset--;
    return offset;
}

static size_t string_start(Text text, size_t offset)
{
    size_t least = offset - MIN(offset, MAX_STRING);
    while (offset > least && !strchr(" \t\n\"'`", text.data[offset - 1]))
        offset--;
    return offset;
}

static size_t pipe_start(Text text, size_t offset)
{
    for (size_t at = offset; at > offset - MIN(offset, MAX_PIPE);) {
        Text rest = text_from(text, --at);
        if (text_has_prefix(rest, TEXT("echo ")) || text_has_prefix(rest, TEXT("printf ")))
            return at;
    }
    return offset;
}

static size_t base64_start(Text text, size_t offset)
{
    for (; offset; offset--) {
        char byte = text.data[offset - 1];
        bool indents = byte == ' ' && offset > 1 && g_ascii_isspace(text.data[offset - 2]);
        if (!g_ascii_isalnum(byte) && !strchr("+/=\\\r\n\t", byte) && !indents)
            break;
    }
    return offset;
}

static bool is_within_last_secret(const Scrubber *scrubber, size_t offset)
{
    if (!scrubber->secrets->len)
        return false;
    Span last = g_array_index(scrubber->secrets, Span, scrubber->secrets->len - 1);
    return offset >= last.start && offset < last.end;
}

static void on_cue(void *context, guint cue, size_t offset)
{
    Scrubber *scrubber = context;
    Text text = scrubber->text;
    guint kind = scrubber->cue_kinds->data[cue];
    if (is_within_last_secret(scrubber, offset))
        return;
    if (secret_kinds[kind].start == SECRET_AT_WORD)
        offset = word_start(text, offset);
    else if (secret_kinds[kind].start == SECRET_AT_STRING)
        offset = string_start(text, offset);
    else if (secret_kinds[kind].start == SECRET_AT_PIPE)
        offset = pipe_start(text, offset);
    else if (secret_kinds[kind].start == SECRET_AT_BASE64)
        offset = base64_start(text, offset);

    MatchResult result = matcher_find(scrubber->matcher, kind_regex(scrubber, kind), text, offset);
    if (result == MATCH_NONE)
        return;
    /* What could not be examined is hidden. */
    Text secret =
        result == MATCH_FOUND ? matcher_group(scrubber->matcher, 0) : text_from(text, offset);
    size_t start = (size_t)(secret.data - text.data);
    Span span = {start, start + secret.len};
    if (!text_equal(secret, REDACTED))
        g_array_append_val(scrubber->secrets, span);
}

static bool find_secrets(Scrubber *scrubber, Text text)
{
    if (scrubber->secrets->len)
        g_array_set_size(scrubber->secrets, 0);
    scrubber->text = text;
    literals_scan(scrubber->cues, text, on_cue, scrubber);
    return scrubber->secrets->len > 0;
}

static int compare_starts(const void *a, const void *b)
{
    const Span *left = a;
    const Span *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

static void hide_secrets(Scrubber *scrubber, GString *out)
{
    Text text = scrubber->text;
    size_t done = 0;
    g_array_sort(scrubber->secrets, compare_starts);
    g_string_truncate(out, 0);
    for (guint i = 0; i < scrubber->secrets->len; i++) {
        Span secret = g_array_index(scrubber->secrets, Span, i);
        if (secret.start >= done) {
            text_append(out, (Text){text.data + done, secret.start - done});
            text_append(out, REDACTED);
        }
        done = MAX(done, secret.end);
    }
    text_append(out, text_from(text, done));
}

Text scrub(Scrubber *scrubber, Text text, GString *scratch)
{
    if (!find_secrets(scrubber, text))
        return text;
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        hide_secrets(scrubber, scratch);
        text_append(g_string_truncate(scrubber->previous, 0), text_of_string(scratch));
        if (!find_secrets(scrubber, text_of_string(scrubber->previous)))
            return text_of_string(scratch);
    }
    text_append(g_string_truncate(scratch, 0), REDACTED);
    return text_of_string(scratch);
}
