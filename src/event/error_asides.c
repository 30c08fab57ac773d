#include "event/error_asides.h"

#include "event/error_quotes.h"

#define HANDLED TEXT("During handling of the above exception, another exception occurred:")
#define CAUSED TEXT("The above exception was the direct cause of the following exception:")

/* A time, a location or a tool's name may come before the mark. */
#define BEFORE_MARK "^\\s*+(?:(?!\\W?(?i:error|fatal|fail)|E )\\S++\\s++){0,4}?"
#define MARK                                                                                       \
    "\\[?(?:WARN(?:ING)?|SKIP(?:PED)?|XFAIL)\\b|\\[?[Ww]arn(?:ing)?[:\\[\\]]|npm warn |"           \
    "(?<!\\w )warning |\\.{3} skipped |level=warn|\\S*?\"level\": ?\"warn|(?<=\\d: |[)\\]] )\\w++(?<=Warning): "

Regex *error_aside_regex_new(void)
{
    return regex_new(TEXT(BEFORE_MARK "(?:" MARK ")"), NULL);
}

static bool opens_traceback(Text line)
{
    size_t margin = 0;
    return text_has_suffix(line, TEXT("Traceback (most recent call last):")) ||
           error_is_test_heading(line, &margin);
}

Text error_without_handled(Text message, GString *scratch)
{
    if (!text_find(message, HANDLED))
        return message;
    /* Where the chain of exceptions starts in `scratch`: outside an exception group, and inside. */
    size_t outer = 0;
    size_t inner = 0;
    bool chained = false;
    g_string_truncate(scratch, 0);
    for (Text rest = message; rest.len;) {
        Text whole = text_cut(&rest, '\n');
        Text line = text_trim(whole);
        bool in_group = text_has_prefix(line, TEXT("|"));
        bool handled = text_has_suffix(line, HANDLED);
        if (handled)
            g_string_truncate(scratch, in_group ? inner : outer);
        if (handled || (!chained && opens_traceback(line))) {
            inner = scratch->len;
            outer = in_group ? outer : inner;
        }
        if (line.len && !text_has_suffix(line, TEXT("|")))
            chained = handled || text_has_suffix(line, CAUSED);
        text_append(scratch, (Text){whole.data, (size_t)(rest.data - whole.data)});
        if (whole.data == message.data && text_find(line, TEXT("Exit code ")))
            outer = inner = scratch->len;
    }
    return text_of_string(scratch);
}
