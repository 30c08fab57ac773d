#include "event/error_pattern.h"

#include "event/error_mask.h"

#define MIN_LITERAL 4

/* Indentation, and what task runners, pytest, exception groups and Docker put before a line of
 * output. */
#define LINE_START                                                                                 \
    "^(?:\\[[^\\]]{1,40}+\\]|E  |#\\d++ [\\d.]++|\\S*+ ++\\||[\\w@/-]++:[\\w:-]++ )?\\s*+\\K"
#define MESSAGE_START "^(?:Error: )?"

typedef struct {
    Text name;
    const char *regex; /* unless the pattern gives its own */
    int capture;       /* a Capture, or -1 */
    Text shown;        /* in a signature, when it captures nothing */
} Hole;

static const Hole holes[] = {
    {TEXT_INIT("name"), "(?<![\\w@./\\\\~$+-])[\\w@./\\\\~$+-]*[\\w+]", CAPTURE_NAME},
    {TEXT_INIT("code"), "[\\w/@-]+", CAPTURE_CODE},
    {TEXT_INIT("text"), ".*", CAPTURE_TEXT},
    {TEXT_INIT("any"), ".*?", -1, TEXT_INIT(ERROR_MASK)},
    {TEXT_INIT("n"), "\\d+", -1, TEXT_INIT(ERROR_MASK)},
    {TEXT_INIT("skip"), ".*?", -1, TEXT_INIT("")},
};

/* Fixed text, or a hole and its own expression. */
typedef struct {
    Text text;
    bool is_hole;
    const Hole *hole; /* NULL for a hole that is unknown or not closed */
} Part;

static bool opens_hole(Text text, size_t offset)
{
    return text.data[offset] == '{' && offset + 1 < text.len &&
           g_ascii_islower(text.data[offset + 1]);
}

/* The offset of the brace that closes the hole at the start of `text`, or its length. */
static size_t hole_end(Text text)
{
    int depth = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] == '\\')
            i++;
        else if (text.data[i] == '{')
            depth++;
        else if (text.data[i] == '}' && --depth == 0)
            return i;
    }
    return text.len;
}

static Part take_hole(Text *rest)
{
    size_t end = hole_end(*rest);
    Part part = {{rest->data + 1, end - 1}, true};
    Text name = text_cut(&part.text, ':');
    for (size_t i = 0; end < rest->len && i < G_N_ELEMENTS(holes); i++)
        if (text_equal(name, holes[i].name))
            part.hole = &holes[i];
    *rest = text_from(*rest, MIN(end + 1, rest->len));
    return part;
}

static Part take_part(Text *rest)
{
    if (opens_hole(*rest, 0))
        return take_hole(rest);
    size_t end = 1;
    while (end < rest->len && !opens_hole(*rest, end))
        end++;
    Part part = {{rest->data, end}};
    *rest = text_from(*rest, end);
    return part;
}

static Text without_anchors(Text source)
{
    source = text_from(source, text_has_prefix(source, TEXT("^")));
    source.len -= text_has_suffix(source, TEXT("$"));
    return source;
}

static bool check_hole(Part part, GError **error)
{
    return part.hole || fail(error, ERROR_USAGE,
                             "a hole is unknown or not closed; the holes are {name}, {code}, "
                             "{text}, {any}, {n} and {skip}");
}

bool error_pattern_init(ErrorPattern *pattern, Text source, bool opens_message, GError **error)
{
    *pattern = (ErrorPattern){.source = source, .opens_message = opens_message};
    guint8 groups = 0;
    for (Text rest = without_anchors(source); rest.len;) {
        Part part = take_part(&rest);
        if (!part.is_hole) {
            if (part.text.len > pattern->literal.len)
                pattern->literal = part.text;
        } else if (!check_hole(part, error)) {
            return false;
        } else if (part.hole->capture >= 0) {
            if (pattern->groups[part.hole->capture])
                return fail(error, ERROR_USAGE, "{%s} may stand only once in a pattern",
                            part.hole->name.data);
            pattern->groups[part.hole->capture] = ++groups;
        }
    }
    return pattern->literal.len >= MIN_LITERAL ||
           fail(error, ERROR_USAGE, "a pattern needs %d fixed characters in a row", MIN_LITERAL);
}

void error_pattern_clear(ErrorPattern *pattern)
{
    g_clear_pointer(&pattern->regex, regex_free);
}

bool error_pattern_can_say(const ErrorPattern *pattern, Text wording, GError **error)
{
    for (Text rest = wording; rest.len;) {
        Part part = take_part(&rest);
        if (!part.is_hole)
            continue;
        if (!check_hole(part, error))
            return false;
        if (part.hole->capture >= 0 && !pattern->groups[part.hole->capture])
            return fail(error, ERROR_USAGE, "`say` uses {%s}, which this pattern lacks",
                        part.hole->name.data);
    }
    return true;
}

static void append_fixed(GString *regex, Text text)
{
    g_string_append(regex, "(?i:");
    for (size_t i = 0; i < text.len; i++) {
        if (g_ascii_ispunct(text.data[i]))
            g_string_append_c(regex, '\\');
        g_string_append_c(regex, text.data[i]);
    }
    g_string_append_c(regex, ')');
}

static void append_hole(GString *regex, Part part)
{
    if (part.hole->capture >= 0)
        g_string_append_printf(regex, "(?<%s>", part.hole->name.data);
    else
        g_string_append(regex, "(?:");
    text_append(regex, part.text.len ? part.text : text_of(part.hole->regex));
    g_string_append_c(regex, ')');
}

bool error_pattern_compile(ErrorPattern *pattern, GError **error)
{
    Text body = without_anchors(pattern->source);
    g_autoptr(GString) regex = g_string_new(NULL);
    if (pattern->opens_message)
        g_string_append(regex, MESSAGE_START);
    else if (text_has_prefix(pattern->source, TEXT("^")))
        g_string_append(regex, LINE_START);
    else if (g_ascii_isalpha(body.data[0]))
        g_string_append(regex, "(?<![A-Za-z])");

    for (Text rest = body; rest.len;) {
        Part part = take_part(&rest);
        if (part.is_hole)
            append_hole(regex, part);
        else
            append_fixed(regex, part.text);
    }
    if (text_has_suffix(pattern->source, TEXT("$")))
        g_string_append(regex, "\\s*$");
    pattern->regex = regex_new(text_of_string(regex), error);
    return pattern->regex;
}

/* An expression works on bytes, and so a hole may end inside a character. */
static Text whole_characters(Text text)
{
    const char *end = text.data;
    if (text.len)
        g_utf8_validate_len(text.data, text.len, &end);
    return (Text){text.data, text.len ? (size_t)(end - text.data) : 0};
}

bool error_pattern_match(ErrorPattern *pattern, Matcher *matcher, Text line, Captures *captures)
{
    if (!pattern->regex && !error_pattern_compile(pattern, NULL))
        return false;
    if (matcher_find(matcher, pattern->regex, line, 0) != MATCH_FOUND)
        return false;
    for (int i = 0; i < CAPTURES; i++)
        captures->texts[i] = pattern->groups[i]
                                 ? whole_characters(matcher_group(matcher, pattern->groups[i]))
                                 : (Text){0};
    return true;
}

void error_pattern_say(GString *out, Text wording, const Captures *captures)
{
    for (Text rest = without_anchors(wording); rest.len;) {
        Part part = take_part(&rest);
        if (!part.is_hole)
            text_append(out, part.text);
        else if (part.hole->capture < 0)
            text_append(out, part.hole->shown);
        else if (part.hole->capture == CAPTURE_TEXT)
            error_mask_words(out, captures->texts[CAPTURE_TEXT]);
        else
            error_mask_name(out, captures->texts[part.hole->capture]);
    }
}
