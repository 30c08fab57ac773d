#include "event/error_quotes.h"

/* A tool that quotes its input says so within this many bytes of the start. */
#define OPENING 200

/* What a task runner or an exception group puts before a line is shorter than this. */
#define MAX_PREFIX 100

/* A message that opens with `cue` ends at the first of its `quotes`, separated by |. */
static const struct {
    Text cue, quotes;
} echoes[] = {
    {TEXT_INIT("\nString:"), TEXT_INIT("\nString:")},
    {TEXT_INIT("to replace"), TEXT_INIT("\nString:")},
    {TEXT_INIT("exact match for edit"), TEXT_INIT(":\n")},
    {TEXT_INIT("find expected lines"), TEXT_INIT(":\n")},
    {TEXT_INIT(" old_str `"), TEXT_INIT(" old_str `")},
    {TEXT_INIT("alidation"),
     TEXT_INIT("\nYou sent|\nReceived|\"received\":|\"input\":|, input_value=")},
};

static size_t length_before_echo(Text text)
{
    if (text_has_prefix(text, TEXT("Exit code ")))
        return text.len;
    for (size_t i = 0; i < G_N_ELEMENTS(echoes); i++) {
        if (!text_find(text_clip(text, OPENING), echoes[i].cue))
            continue;
        for (Text quotes = echoes[i].quotes; quotes.len;) {
            const char *quote = text_find(text, text_cut(&quotes, '|'));
            if (quote)
                text.len = (size_t)(quote - text.data);
        }
    }
    return text.len;
}

static Text without_indent(Text line)
{
    while (line.len && (line.data[0] == ' ' || line.data[0] == '\t'))
        line = text_from(line, 1);
    return line;
}

/* "12 | code", "> 12 │ code" or "12→code". */
static bool is_excerpt(Text line)
{
    size_t i = line.len && line.data[0] == '>';
    bool numbered = false;
    for (; i < line.len && (line.data[i] == ' ' || g_ascii_isdigit(line.data[i])); i++)
        numbered |= line.data[i] != ' ';
    Text rest = text_from(line, i);
    return numbered && (text_has_prefix(rest, TEXT("|")) || text_has_prefix(rest, TEXT("│")) ||
                        text_has_prefix(rest, TEXT("→")));
}

/* "~~~^^^", which points into the line above, maybe after a task runner's "[name]". */
static bool is_pointer(Text line)
{
    bool points = false;
    for (; line.len; line.len--) {
        char byte = line.data[line.len - 1];
        if (byte != '^' && byte != '~' && byte != ' ' && byte != '\t')
            break;
        points |= byte == '^';
    }
    return points && (!line.len || (line.data[0] == '[' && line.data[line.len - 1] == ']'));
}

static bool is_blank_between(Text line, size_t start, size_t end)
{
    return line.len >= end && !without_indent((Text){line.data + start, end - start}).len;
}

/* What follows "a.py:12:" in a line, if it has that. `column` gets where the path starts. */
static bool cut_python_location(Text *line, size_t *column)
{
    const char *extension = text_find(*line, TEXT(".py:"));
    if (!extension)
        return false;
    size_t digits = (size_t)(extension - line->data) + strlen(".py:");
    size_t end = digits;
    while (end < line->len && g_ascii_isdigit(line->data[end]))
        end++;
    if (end == digits || end == line->len || line->data[end] != ':')
        return false;
    const char *space = text_find_last((Text){line->data, digits}, ' ');
    *column = space ? (size_t)(space + 1 - line->data) : 0;
    *line = without_indent(text_from(*line, end + 1));
    return true;
}

/* For a line that Python follows with code, the least column of that code; or else 0. Such a line
 * is a traceback's frame, pytest's short form of one, or a warning. */
static size_t code_column(Text line)
{
    const char *frame = text_find((Text){line.data, MIN(line.len, MAX_PREFIX)}, TEXT("File \""));
    size_t column = frame ? (size_t)(frame - line.data) : 0;
    if (frame && is_blank_between(line, column - MIN(column, 2), column))
        return column + 2;
    if (!cut_python_location(&line, &column))
        return 0;
    Text word = text_cut(&line, ' ');
    return text_equal(word, TEXT("in")) || text_has_suffix(word, TEXT("Warning:")) ? column + 2 : 0;
}

static bool names_exception(Text words)
{
    Text name = text_cut(&words, ' ');
    return (words.len && text_has_suffix(name, TEXT(":"))) || text_has_suffix(name, TEXT("Error"));
}

/* A tool that indents a traceback may also wrap its lines, which then start further left. */
static bool is_code(Text line, size_t column)
{
    if (!column)
        return false;
    return is_blank_between(line, column - 2, column) ||
           (column >= 8 && is_blank_between(line, 0, column - 4) &&
            !names_exception(without_indent(line)));
}

/* Pytest lists a failing function, indented, between a heading and the error's "E" lines or its
 * location. Output that was cut may lack either end. */
typedef struct {
    size_t margin; /* the width of a task runner's prefix */
    bool headed;   /* a heading came, and its error has not */
    bool marked;   /* the indented lines since `start` include the failing one, marked ">" */
    size_t start;  /* in the text kept */
} Listing;

bool error_is_test_heading(Text line, size_t *margin)
{
    if (!text_has_suffix(line, TEXT("_")))
        return false;
    const char *gap = text_find(line, TEXT("_ "));
    size_t start = gap ? (size_t)(gap - line.data) : 0;
    while (start && line.data[start - 1] == '_')
        start--;
    while (line.len && line.data[line.len - 1] == '_')
        line.len--;
    if (!gap || (start && line.data[start - 1] != ' ') || !text_has_suffix(line, TEXT(" ")))
        return false;
    *margin = start;
    return true;
}

/* Returns whether `line` is code. Lines that turn out to have been code are taken off `kept`. */
static bool listing_read(Listing *listing, Text line, size_t *kept)
{
    Text body = text_from(line, MIN(line.len, listing->margin));
    bool marks = text_has_prefix(body, TEXT(">   "));
    listing->marked |= marks;
    if (marks || text_has_prefix(body, TEXT("    ")))
        return listing->headed;
    if (!body.len)
        return false;
    size_t column = 0;
    bool states_error = text_has_prefix(body, TEXT("E "));
    if (states_error || strchr("-= ", body.data[0]))
        listing->headed = false;
    if (listing->marked && (states_error || cut_python_location(&body, &column)))
        *kept = MIN(*kept, listing->start);
    listing->headed |= error_is_test_heading(line, &listing->margin);
    listing->marked = false;
    listing->start = *kept + line.len + 1;
    return false;
}

typedef struct {
    size_t length;
    size_t code_column; /* of the last line */
} Kept;

static size_t drop_source_lines(char *text, size_t length)
{
    Kept kept = {0};
    Kept before_last_line = {0};
    Listing listing = {0};
    for (Text rest = {text, length}; rest.len;) {
        Text line = text_cut(&rest, '\n');
        Text words = without_indent(line);
        if (is_pointer(words)) {
            kept = before_last_line;
            listing.start = MIN(listing.start, kept.length);
            continue;
        }
        before_last_line = kept;
        size_t column = code_column(line);
        if (is_excerpt(words) || (!column && is_code(line, kept.code_column)) ||
            listing_read(&listing, line, &kept.length))
            continue;
        before_last_line.length = kept.length;
        size_t size = (size_t)(rest.data - line.data);
        if (line.data != text + kept.length)
            memmove(text + kept.length, line.data, size);
        kept = (Kept){kept.length + size, column};
    }
    return kept.length;
}

size_t error_quotes_drop(char *text, size_t length)
{
    return drop_source_lines(text, length_before_echo((Text){text, length}));
}
