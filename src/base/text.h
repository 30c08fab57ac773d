/* Text: a borrowed run of bytes. It need not end in NUL, and an empty one means "absent". */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *data; /* may be NULL when len is 0 */
    size_t len;
} Text;

/* A string literal as a Text: TEXT in expressions, TEXT_INIT in static tables. */
#define TEXT_INIT(literal)                                                                         \
    {                                                                                              \
        "" literal, sizeof(literal) - 1                                                            \
    }
#define TEXT(literal) ((Text)TEXT_INIT(literal))

/* The two printf arguments of "%.*s". */
#define TEXT_ARGS(text) (int)(text).len, (text).len ? (text).data : ""

static inline Text text_of(const char *string)
{
    return (Text){string, string ? strlen(string) : 0};
}

static inline Text text_of_string(const GString *string)
{
    return (Text){string->str, string->len};
}

static inline Text text_from(Text text, size_t start)
{
    return start ? (Text){text.data + start, text.len - start} : text;
}

static inline bool text_equal(Text a, Text b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

/* The same for names, which are mostly 8 to 24 bytes: three words that overlap, and no call. */
static inline bool text_equal_short(Text a, Text b)
{
    if (a.len != b.len || a.len - 8 > 16)
        return text_equal(a, b);
    size_t middle = (a.len - 8) / 2;
    return memcmp(a.data, b.data, 8) == 0 && memcmp(a.data + middle, b.data + middle, 8) == 0 &&
           memcmp(a.data + a.len - 8, b.data + a.len - 8, 8) == 0;
}

/* In any case of the ASCII letters. */
static inline bool text_equal_any_case(Text a, Text b)
{
    return a.len == b.len && (a.len == 0 || g_ascii_strncasecmp(a.data, b.data, a.len) == 0);
}

static inline bool text_has_prefix(Text text, Text prefix)
{
    return text.len >= prefix.len && text_equal((Text){text.data, prefix.len}, prefix);
}

static inline bool text_has_suffix(Text text, Text suffix)
{
    return text.len >= suffix.len && text_equal(text_from(text, text.len - suffix.len), suffix);
}

/* The first place of `needle`, which is short and not empty, or NULL. */
const char *text_find(Text text, Text needle);

/* The last place of `byte`, or NULL. */
static inline const char *text_find_last(Text text, char byte)
{
    return text.len ? (const char *)memrchr(text.data, byte, text.len) : NULL;
}

static inline Text text_without_bom(Text text)
{
    return text_from(text, text_has_prefix(text, TEXT("\xef\xbb\xbf")) ? 3 : 0);
}

static inline char *text_dup(Text text)
{
    return g_strndup(text.len ? text.data : "", text.len);
}

/* g_string_append_len, without its cost on the per-event path. */
static inline void text_append(GString *out, Text text)
{
    if (G_UNLIKELY(out->len + text.len >= out->allocated_len)) {
        g_string_append_len(out, text.data, (gssize)text.len);
    } else if (text.len) {
        memcpy(out->str + out->len, text.data, text.len);
        out->len += text.len;
        out->str[out->len] = '\0';
    }
}

/* Byte order, which for UTF-8 is code point order. */
int text_compare(Text a, Text b);

/* The same for sorting an array of Text, or of C strings. */
int text_order(const void *a, const void *b);
int text_order_strings(const void *a, const void *b);

/* Takes what precedes the first `separator` off `rest`, or all of it when there is none. */
Text text_cut(Text *rest, char separator);

/* Without Unicode white space at either end. The text is valid UTF-8. */
Text text_trim(Text text);

/* At most `limit` bytes, ending on a character boundary. */
Text text_clip(Text text, size_t limit);

/* Appends a number with at least `width` digits, without printf's cost on the per-event path. */
void text_append_number(GString *out, guint64 number, int width);

/* Appends valid UTF-8 in lower case. */
void text_append_lower(GString *out, Text text);

/* Appends text that is safe on one line of a terminal: controls and bidi overrides become spaces.
 */
void text_append_printable(GString *out, Text text);

/* XXH3. The values are stored in Postgres, so the function never changes. */
guint64 text_hash(Text text, guint64 seed);

/* Mixes a number into a hash. Stored too. */
static inline guint64 hash_mix(guint64 hash, guint64 value)
{
    hash = (hash ^ (hash >> 31)) * 0x9e3779b97f4a7c15U + value;
    hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93U;
    return hash ^ (hash >> 29);
}

/* A 64-bit id as 16 hex digits, in `digits`. */
static inline Text text_of_id(guint64 id, char *digits)
{
    for (int i = 15; i >= 0; i--, id >>= 4)
        digits[i] = "0123456789abcdef"[id & 15];
    return (Text){digits, 16};
}

static inline size_t texts_size(const Text *texts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += texts[i].len;
    return size;
}

/* Copies the texts end to end into `room`, of texts_size bytes, and points them at the copies. */
static inline void texts_copy(Text *texts, size_t count, char *room)
{
    for (size_t i = 0; i < count; room += texts[i++].len)
        if (texts[i].len)
            texts[i].data = (const char *)memcpy(room, texts[i].data, texts[i].len);
}
