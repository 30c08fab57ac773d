#include "base/json_write.h"

#include "base/timestamp.h"

static void begin_value(GString *out, const char *key)
{
    int last = out->len ? out->str[out->len - 1] : '\n';
    if (last != '{' && last != '[' && last != ':' && last != '\n')
        g_string_append_c(out, ',');
    if (key) {
        g_string_append_c(out, '"');
        text_append(out, text_of(key));
        text_append(out, TEXT("\":"));
    }
}

void json_put_open(GString *out, const char *key, char bracket)
{
    begin_value(out, key);
    g_string_append_c(out, bracket);
}

void json_put_close(GString *out, char bracket)
{
    g_string_append_c(out, bracket);
}

static void append_escape(GString *out, guchar byte)
{
    if (byte == '\n')
        text_append(out, TEXT("\\n"));
    else if (byte == '\t')
        text_append(out, TEXT("\\t"));
    else if (byte == '"' || byte == '\\')
        text_append(out, (Text){(char[]){'\\', (char)byte}, 2});
    else
        g_string_append_printf(out, "\\u%04x", byte);
}

void json_put_text(GString *out, const char *key, Text text)
{
    json_put_open(out, key, '"');
    size_t plain = 0;
    for (size_t i = 0; i < text.len; i++) {
        guchar byte = (guchar)text.data[i];
        if (byte >= 0x20 && byte != '"' && byte != '\\' && byte != 0x7f)
            continue;
        text_append(out, (Text){text.data + plain, i - plain});
        append_escape(out, byte);
        plain = i + 1;
    }
    text_append(out, text_from(text, plain));
    g_string_append_c(out, '"');
}

void json_put_key(GString *out, Text key)
{
    json_put_text(out, NULL, key);
    g_string_append_c(out, ':');
}

void json_put_text_or_null(GString *out, const char *key, Text text)
{
    if (text.len)
        json_put_text(out, key, text);
    else
        json_put_raw(out, key, "null");
}

void json_put_int(GString *out, const char *key, gint64 number)
{
    json_put_raw(out, key, number < 0 ? "-" : "");
    text_append_number(out, number < 0 ? -(guint64)number : (guint64)number, 1);
}

void json_put_bool(GString *out, const char *key, bool value)
{
    json_put_raw(out, key, value ? "true" : "false");
}

void json_put_real(GString *out, const char *key, double number, int places)
{
    char format[16];
    char digits[64];
    g_snprintf(format, sizeof format, "%%.%df", places);
    size_t len = strlen(g_ascii_formatd(digits, sizeof digits, format, number));
    while (places && digits[len - 1] == '0' && digits[len - 2] != '.')
        digits[--len] = '\0';
    json_put_raw(out, key, digits);
}

void json_put_time(GString *out, const char *key, gint64 time)
{
    if (time == TIME_NONE) {
        json_put_raw(out, key, "null");
        return;
    }
    json_put_open(out, key, '"');
    timestamp_append(out, time, 3);
    g_string_append_c(out, '"');
}

void json_put_id(GString *out, const char *key, guint64 id)
{
    char digits[16];
    json_put_text(out, key, text_of_id(id, digits));
}

void json_put_raw(GString *out, const char *key, const char *json)
{
    begin_value(out, key);
    text_append(out, text_of(json));
}
