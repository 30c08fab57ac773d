#include "base/timestamp.h"

#include <math.h>
#include <time.h>

#define YEAR_10000 (253402300800 * G_TIME_SPAN_SECOND)

/* GDateTime allocates and takes a lock for each time that it parses, which costs more than the
 * rest of an event does. */
typedef struct {
    const char *at, *end;
    bool ok;
} Scanner;

static inline bool take(Scanner *in, char one, char other)
{
    bool found = in->at < in->end && (*in->at == one || *in->at == other);
    in->at += found;
    return found;
}

static bool at_digit(const Scanner *in)
{
    return in->at < in->end && *in->at >= '0' && *in->at <= '9';
}

static inline gint64 take_two_digits(Scanner *in, int most)
{
    if (in->end - in->at < 2) {
        in->ok = false;
        return 0;
    }
    guint tens = (guchar)in->at[0] - (guint)'0';
    guint ones = (guchar)in->at[1] - (guint)'0';
    guint number = tens * 10 + ones;
    in->at += 2;
    in->ok &= tens <= 9 && ones <= 9 && number <= (guint)most;
    return in->ok ? number : 0;
}

static gint64 take_date(Scanner *in)
{
    static const int days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    gint64 year = take_two_digits(in, 99) * 100;
    year += take_two_digits(in, 99);
    take(in, '-', '/');
    gint64 month = take_two_digits(in, 12);
    take(in, '-', '/');
    gint64 day = take_two_digits(in, 31);
    in->ok &= year && month && day;
    if (!in->ok)
        return 0;
    bool leap = year % 4 == 0 && (year % 100 || year % 400 == 0);
    in->ok = day <= days_before[month] - days_before[month - 1] + (leap && month == 2);
    year--;
    gint64 days = year * 365 + year / 4 - year / 100 + year / 400 + days_before[month - 1] +
                  (leap && month > 2) + day - 1;
    return TIME_YEAR_1 + days * G_TIME_SPAN_DAY;
}

static gint64 take_clock(Scanner *in)
{
    gint64 time = take_two_digits(in, 23) * G_TIME_SPAN_HOUR;
    if (take(in, ':', ':') || at_digit(in))
        time += take_two_digits(in, 59) * G_TIME_SPAN_MINUTE;
    if (take(in, ':', ':') || at_digit(in))
        time += take_two_digits(in, 60) * G_TIME_SPAN_SECOND;
    if (take(in, '.', ','))
        for (int unit = 100000; at_digit(in); unit /= 10)
            time += (gint64)unit * (*in->at++ - '0');
    return time;
}

static gint64 take_offset(Scanner *in)
{
    take(in, ' ', ' ');
    if (take(in, 'Z', 'z'))
        return 0;
    Text rest = {in->at, (size_t)(in->end - in->at)};
    if (text_has_prefix(rest, TEXT("UTC")) || text_has_prefix(rest, TEXT("GMT")))
        in->at += 3;
    if (take(in, '-', '-'))
        return -take_clock(in);
    return take(in, '+', '+') ? take_clock(in) : 0;
}

/* Java and JavaScript name the zone after the offset, which says all that is needed. */
static gint64 take_zone(Scanner *in)
{
    const char *start = in->at;
    gint64 offset = take_offset(in);
    bool stated = in->at > start + 1 || (in->at > start && *start != ' ');
    take(in, ' ', ' ');
    if (stated && take(in, '[', '('))
        in->at = in->end;
    return offset;
}

/* As HTTP, mail, git, JavaScript and date(1) write a time. The program stays in the C locale. */
G_GNUC_NO_INLINE static gint64 parse_worded(Text text)
{
    static const char *const forms[] = {
        "%a, %d %b %Y %T", "%d %b %Y %T",        "%a %b %d %Y %T",
        "%a %b %d %T %Y",  "%a %b %d %T UTC %Y", "%b %d, %Y %T",
    };
    g_autofree char *string = text_dup(text_clip(text, 128));
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        struct tm parts = {0};
        const char *zone = strptime(string, forms[i], &parts);
        if (!zone || parts.tm_year < 70 ||
            !g_date_valid_dmy((GDateDay)parts.tm_mday, parts.tm_mon + 1,
                              (GDateYear)(parts.tm_year + 1900)))
            continue;
        Scanner in = {zone, zone + strlen(zone), true};
        gint64 time = timegm(&parts) * G_TIME_SPAN_SECOND - take_zone(&in);
        if (in.ok && in.at == in.end)
            return timestamp_checked(time);
    }
    return TIME_NONE;
}

/* Flattened, so that the scanner stays in registers. */
__attribute__((flatten)) gint64 timestamp_parse(Text text)
{
    text = text_trim(text);
    if (!text.len)
        return TIME_NONE;
    Scanner in = {text.data, text.data + text.len, true};
    gint64 time = take_date(&in);
    if (take(&in, 'T', 't') || take(&in, ' ', ' ')) {
        time += take_clock(&in);
        time -= take_zone(&in);
    }
    if (in.ok && in.at == in.end)
        return timestamp_checked(time);
    return memchr(text.data, ' ', text.len) ? parse_worded(text) : TIME_NONE;
}

/* As a count, 20260301 would be in 1970, 202603010915 in 1976 and 20260301091502 in 2612. */
static gint64 parse_packed(double number)
{
    double size = number < 1e8 ? 1e4 : number < 1e12 ? 1e8 : 1e10;
    if (number < 2000 * size || number >= 2100 * size || number != floor(number))
        return TIME_NONE;
    g_autofree char *digits = g_strdup_printf("%.0f", number);
    g_autofree char *spaced = g_strdup_printf("%.8s %s", digits, digits + 8);
    return timestamp_parse(text_of(spaced));
}

gint64 timestamp_from_number(double number)
{
    if (!(number >= 0 && number < 1e20))
        return TIME_NONE;
    gint64 packed = parse_packed(number);
    double scale = number < 1e11 ? 1e6 : number < 1e14 ? 1e3 : number < 1e17 ? 1 : 1e-3;
    return packed != TIME_NONE ? packed : timestamp_checked((gint64)(number * scale + 0.5));
}

gint64 timestamp_checked(gint64 time)
{
    return time >= TIME_YEAR_1 && time < YEAR_10000 ? time : TIME_NONE;
}

void timestamp_append(GString *out, gint64 time, int digits)
{
    gint64 whole = timestamp_floor(time, G_TIME_SPAN_SECOND);
    time_t seconds = whole / G_TIME_SPAN_SECOND;
    struct tm parts;
    gmtime_r(&seconds, &parts);
    const struct {
        int number, width;
        char after;
    } fields[] = {
        {parts.tm_year + 1900, 4, '-'},
        {parts.tm_mon + 1, 2, '-'},
        {parts.tm_mday, 2, 'T'},
        {parts.tm_hour, 2, ':'},
        {parts.tm_min, 2, ':'},
        {parts.tm_sec, 2, '.'},
        {(int)(time - whole) / (digits == 3 ? 1000 : 1), digits, 'Z'},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        text_append_number(out, (guint64)fields[i].number, fields[i].width);
        g_string_append_c(out, fields[i].after);
    }
}

static const struct {
    const char *name;
    gint64 span;
} units[] = {
    {"w", 7 * G_TIME_SPAN_DAY}, {"d", G_TIME_SPAN_DAY},    {"h", G_TIME_SPAN_HOUR},
    {"m", G_TIME_SPAN_MINUTE},  {"s", G_TIME_SPAN_SECOND}, {"ms", G_TIME_SPAN_MILLISECOND},
};

gint64 span_parse(const char *text)
{
    char *unit;
    gint64 count = g_ascii_strtoll(text, &unit, 10);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_ascii_strcasecmp(unit, units[i].name) == 0)
            return count > 0 && count <= 36525 * G_TIME_SPAN_DAY / units[i].span
                       ? count * units[i].span
                       : 0;
    return 0;
}

void span_append(GString *out, gint64 span)
{
    size_t i = 1;
    while (i + 1 < G_N_ELEMENTS(units) && span % units[i].span)
        i++;
    g_string_append_printf(out, "%" G_GINT64_FORMAT "%s", span / units[i].span, units[i].name);
}
