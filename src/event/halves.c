#include "event/halves.h"

#define MAX_STARTS 256

/* An outcome counts at once, and is kept only in case its start was merely swapped with it. */
#define MAX_ENDS 8

static guint64 half_key(const Call *call, CallPart part)
{
    return text_hash(call->id, text_hash(call->session, 0)) << 1 | (part == CALL_END);
}

static void encode(GString *out, const Call *call)
{
    bytes_put_number(out, CALL_TEXTS);
    for (size_t i = 0; i < CALL_TEXTS; i++)
        bytes_put_text(out, call->texts[i]);
    bytes_put_word(out, (guint64)call->index);
    bytes_put_word(out, (guint64)call->time);
    bytes_put_word(out, (guint64)call->duration_ms);
    bytes_put_number(out, call->outcome);
}

static void decode(Text bytes, Call *call)
{
    BytesReader in = {bytes};
    call_clear(call);
    size_t count = bytes_take_count(&in);
    for (size_t i = 0; i < count; i++) {
        Text text = bytes_take_text(&in);
        if (i < CALL_TEXTS)
            call->texts[i] = text;
    }
    call->index = (gint64)bytes_take_word(&in);
    call->time = (gint64)bytes_take_word(&in);
    call->duration_ms = (gint64)bytes_take_word(&in);
    call->outcome = bytes_take_number(&in) & 3;
}

/* Takes out the oldest half whose key matches under `mask`, if at least `least` do. */
static bool take(Halves *halves, guint64 key, guint64 mask, guint least, GString *body)
{
    BytesReader in = {halves->bytes ? text_of_string(halves->bytes) : (Text){0}};
    Text oldest = {0};
    const char *start = NULL;
    guint count = 0;
    while (in.rest.len && count < least) {
        const char *at = in.rest.data;
        bool matches = ((bytes_take_word(&in) ^ key) & mask) == 0;
        Text text = bytes_take_text(&in);
        if (matches && count++ == 0) {
            start = at;
            oldest = text;
        }
    }
    if (count < least || !oldest.len)
        return false;
    if (body)
        text_append(g_string_truncate(body, 0), oldest);
    g_string_erase(halves->bytes, start - halves->bytes->str, oldest.data + oldest.len - start);
    if (!halves->bytes->len)
        halves_clear(halves);
    return true;
}

void halves_put(Halves *halves, const Call *half)
{
    guint64 key = half_key(half, half->part);
    if (!take(halves, key, G_MAXUINT64, 1, NULL))
        take(halves, key, 1, half->part == CALL_END ? MAX_ENDS : MAX_STARTS, NULL);
    if (!halves->bytes)
        halves->bytes = g_string_new(NULL);
    g_autoptr(GString) body = g_string_sized_new(512);
    encode(body, half);
    bytes_put_word(halves->bytes, key);
    bytes_put_text(halves->bytes, text_of_string(body));
}

bool halves_join(Halves *halves, const Call *call, Call *whole, GString *scratch)
{
    bool starts = call->part == CALL_START;
    if (!take(halves, half_key(call, starts ? CALL_END : CALL_START), G_MAXUINT64, 1, scratch))
        return false;
    Call other;
    decode(text_of_string(scratch), &other);
    *whole = starts ? other : *call;
    call_join(whole, starts ? call : &other);
    return true;
}

void halves_drop_start(Halves *halves, const Call *whole)
{
    if (halves->bytes)
        take(halves, half_key(whole, CALL_START), G_MAXUINT64, 1, NULL);
}

void halves_clear(Halves *halves)
{
    if (halves->bytes)
        g_string_free(g_steal_pointer(&halves->bytes), TRUE);
}
