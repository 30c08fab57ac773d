#include "base/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

int text_compare(Text a, Text b)
{
    int order = a.len && b.len ? memcmp(a.data, b.data, MIN(a.len, b.len)) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

int text_order(const void *a, const void *b)
{
    return text_compare(*(const Text *)a, *(const Text *)b);
}

int text_order_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

#define EVERY_BYTE(byte) (0x0101010101010101U * (guchar)(byte))

/* Whether `needle` might start at one of the eight places from `at`, going by its two ends. */
static bool ends_match(const char *at, Text needle)
{
    guint64 firsts;
    guint64 lasts;
    memcpy(&firsts, at, sizeof firsts);
    memcpy(&lasts, at + needle.len - 1, sizeof lasts);
    guint64 unlike =
        (firsts ^ EVERY_BYTE(needle.data[0])) | (lasts ^ EVERY_BYTE(needle.data[needle.len - 1]));
    return ((unlike - EVERY_BYTE(1)) & ~unlike & EVERY_BYTE(0x80)) != 0;
}

/* memmem builds a table at each call, which takes longer than searching a line. */
const char *text_find(Text text, Text needle)
{
    size_t places = text.len < needle.len ? 0 : text.len - needle.len + 1;
    for (size_t block = 0; block < places; block += 8) {
        if (places >= 8 && !ends_match(text.data + MIN(block, places - 8), needle))
            continue;
        for (size_t at = block; at < MIN(block + 8, places); at++)
            if (text.data[at] == needle.data[0] && text_has_prefix(text_from(text, at), needle))
                return text.data + at;
    }
    return NULL;
}

Text text_cut(Text *rest, char separator)
{
    const char *end = rest->len ? memchr(rest->data, separator, rest->len) : NULL;
    Text head = {rest->data, end ? (size_t)(end - rest->data) : rest->len};
    *rest = text_from(*rest, end ? head.len + 1 : head.len);
    return head;
}

static bool is_space(const char *at)
{
    guchar byte = (guchar)*at;
    if (byte < 0x80)
        return byte == ' ' || (byte >= '\t' && byte <= '\r') || (byte >= 0x1c && byte <= 0x1f);
    gunichar character = g_utf8_get_char(at);
    return character == 0x85 || g_unichar_isspace(character);
}

static bool is_visible_ascii(char byte)
{
    return byte > ' ' && byte < 0x7f;
}

Text text_trim(Text text)
{
    if (text.len && is_visible_ascii(text.data[0]) && is_visible_ascii(text.data[text.len - 1]))
        return text;
    while (text.len && is_space(text.data))
        text = text_from(text, MIN(text.len, (size_t)g_utf8_skip[(guchar)text.data[0]]));
    while (text.len) {
        Text shorter = text_clip(text, text.len - 1);
        if (!is_space(text.data + shorter.len))
            break;
        text = shorter;
    }
    return text;
}

Text text_clip(Text text, size_t limit)
{
    if (text.len <= limit)
        return text;
    while (limit && ((guchar)text.data[limit] & 0xc0) == 0x80)
        limit--;
    return (Text){text.data, limit};
}

void text_append_number(GString *out, guint64 number, int width)
{
    char digits[20];
    size_t start = sizeof digits;
    for (; start && (number || width > 0); number /= 10, width--)
        digits[--start] = (char)('0' + number % 10);
    text_append(out, text_from((Text){digits, sizeof digits}, start));
}

void text_append_lower(GString *out, Text text)
{
    size_t start = out->len;
    guchar all_bits = 0;
    text_append(out, text);
    char *copy = out->str + start;
    for (size_t i = 0; i < text.len; i++) {
        guchar byte = (guchar)copy[i];
        all_bits |= byte;
        copy[i] = (char)(byte + (byte >= 'A' && byte <= 'Z' ? 'a' - 'A' : 0));
    }
    if (all_bits >= 0x80) {
        g_autofree char *lower = g_utf8_strdown(text.data, (gssize)text.len);
        g_string_append(g_string_truncate(out, start), lower);
    }
}

static bool is_printable(gunichar character)
{
    bool reorders = (character >= 0x2028 && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    return !reorders && !g_unichar_iscntrl(character);
}

void text_append_printable(GString *out, Text text)
{
    g_autofree char *valid = g_utf8_make_valid(text.len ? text.data : "", (gssize)text.len);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(out, is_printable(character) ? character : ' ');
    }
}

guint64 text_hash(Text text, guint64 seed)
{
    return XXH3_64bits_withSeed(text.len ? text.data : "", text.len, seed);
}
