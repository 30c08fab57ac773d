#include "repair/hunk_heading.h"

static Text line_text(const Line *line)
{
    return text_from(line->body, line_indent(line).len);
}

static int by_text(gconstpointer a, gconstpointer b)
{
    return text_compare(line_text(*(const Line *const *)a), line_text(*(const Line *const *)b));
}

/* The index in by_text of the first line that is not below `text`. */
static guint lower_bound(Sheet *sheet, Text text)
{
    if (!sheet->by_text) {
        sheet->by_text = g_ptr_array_sized_new(sheet->len);
        for (guint at = 0; at < sheet->len; at++)
            g_ptr_array_add(sheet->by_text, &sheet->lines[at]);
        g_ptr_array_sort(sheet->by_text, by_text);
    }
    Span left = {0, sheet->len};
    while (left.from < left.to) {
        guint middle = (left.from + left.to) / 2;
        if (text_compare(line_text(sheet->by_text->pdata[middle]), text) < 0)
            left.from = middle + 1;
        else
            left.to = middle;
    }
    return left.from;
}

/* As git has it: a line that starts like a name. */
static bool could_head(const Line *line, size_t depth)
{
    Text text = line_text(line);
    return text.len && line_indent(line).len <= depth &&
           (g_ascii_isalpha(text.data[0]) || text.data[0] == '_' || text.data[0] == '$');
}

/* A hunk may start on the next heading, as only the lines above it were searched for its own. */
static Span section_under(Sheet *sheet, const Line *heading)
{
    guint first = (guint)(heading - sheet->lines) + 1, next = first;
    while (next < sheet->len && !could_head(&sheet->lines[next], line_indent(heading).len))
        next++;
    sheet->steps_left -= 10 + next - first;
    return (Span){first, next + 1};
}

/* A heading may have been cut short, but `sub load` is not `sub load_all` if the file has both. */
static void find_sections(Pattern *pattern, Text start, Sheet *sheet)
{
    Line whole = line_of(start);
    bool is_whole = false;
    for (guint i = lower_bound(sheet, start); i < sheet->len && sheet->steps_left > 0; i++) {
        const Line *line = sheet->by_text->pdata[i];
        if (!text_has_prefix(line_text(line), start) || (is_whole && line->key != whole.key))
            break;
        is_whole = line->key == whole.key && is_word_byte(start.data[start.len - 1]);
        Span section = section_under(sheet, line);
        g_array_append_val(pattern->sections, section);
    }
    spans_join(pattern->sections);
}

void heading_find(Pattern *pattern, Sheet *sheet)
{
    Text heading = pattern->heading;
    if (heading.len)
        find_sections(pattern, heading, sheet);
    /* A function whose parameters have changed is still the same function. */
    const char *bracket = text_find_last(heading, '(');
    if (bracket && !pattern->sections->len)
        find_sections(pattern, (Text){heading.data, (size_t)(bracket - heading.data) + 1}, sheet);
}

static int compare_to_section(const void *line, const void *section)
{
    guint at = *(const guint *)line;
    const Span *span = section;
    return at < span->from ? -1 : at >= span->to;
}

bool heading_covers(const Pattern *pattern, guint at)
{
    return pattern->sections->len && bsearch(&at, pattern->sections->data, pattern->sections->len,
                                             sizeof(Span), compare_to_section);
}

bool heading_encloses(const Pattern *pattern)
{
    return pattern->heading.len && pattern->len && !could_head(&pattern->rows[0], 0);
}

bool line_shows_depth(const Line *line)
{
    Text text = diff_without_cr(line_text(line));
    if (!text.len || text.data[0] == '{' || text.data[0] == '#')
        return false;
    bool is_label = text_has_suffix(text, TEXT(":")) && !memchr(text.data, ' ', text.len);
    return line_indent(line).len || !is_label;
}

bool heading_opens_block(const Line *lines, guint count)
{
    if (!could_head(lines, G_MAXSIZE))
        return false;
    for (const Line *next = lines + 1; next < lines + count; next++)
        if (line_shows_depth(next))
            return line_indent(next).len > line_indent(lines).len;
    return false;
}
