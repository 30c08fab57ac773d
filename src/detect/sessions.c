#include "detect/sessions.h"

#define FORMAT 1
#define PIECE_BYTES ((size_t)512 << 10)
#define SWEEPS_PER_TTL 16
#define PREFETCH_BYTES 2048

/* The clock moves when records ahead of it lead by this many, counting only those that follow
 * another session's, and then to the earliest of them. So one wrong clock moves nothing. */
#define VOTES_TO_MOVE 8

/* A journal is rewritten when it is this much larger than twice the sessions, or this long. */
#define SLACK_BYTES ((size_t)1 << 20)
#define SLACK_PIECES 20000

/* Roughly what a session and a sequence take in the journal. */
#define RECORD_BYTES 48

typedef struct {
    gint64 now;
    gint64 proposed; /* the earliest time among the votes */
    guint64 votes;
    guint64 last_voter;
} Clock;

struct Sessions {
    Keyed sessions;
    GArray *dirty; /* guint32 positions */
    gint64 ttl;
    Clock clock;
    size_t journal_bytes, journal_pieces;
    size_t live_bytes;
    bool expired_some;
};

static Session *session_at(const Sessions *sessions, size_t position)
{
    return (Session *)sessions->sessions.items + position;
}

Sessions *sessions_new(gint64 ttl)
{
    Sessions *sessions = g_new0(Sessions, 1);
    sessions->dirty = g_array_new(FALSE, FALSE, sizeof(guint32));
    sessions->ttl = ttl;
    return sessions;
}

static void session_empty(Session *session)
{
    Sequence *sequences = session->sequences.items;
    for (guint32 i = 0; i < session->sequences.len; i++)
        g_free(sequences[i].slots);
    keyed_clear(&session->sequences);
    keyed_clear(&session->marks);
    halves_clear(&session->halves);
}

void sessions_free(Sessions *sessions)
{
    for (guint32 i = 0; i < sessions->sessions.len; i++)
        session_empty(session_at(sessions, i));
    keyed_clear(&sessions->sessions);
    g_array_unref(sessions->dirty);
    g_free(sessions);
}

size_t sessions_count(const Sessions *sessions)
{
    return sessions->sessions.len;
}

static gint64 sweep_time(const Sessions *sessions)
{
    return timestamp_floor(sessions->clock.now, MAX(sessions->ttl / SWEEPS_PER_TTL, 1));
}

static size_t session_bytes(const Session *session)
{
    size_t bytes = RECORD_BYTES + session->marks.len * sizeof(guint64);
    const Sequence *sequences = session->sequences.items;
    for (guint32 i = 0; i < session->sequences.len; i++)
        bytes += RECORD_BYTES + sequences[i].slots_size;
    return bytes;
}

static void sweep(Sessions *sessions)
{
    gint64 cutoff = sweep_time(sessions) - sessions->ttl;
    guint32 kept = 0;
    g_array_set_size(sessions->dirty, 0);
    sessions->live_bytes = 0;
    for (guint32 i = 0; i < sessions->sessions.len; i++) {
        Session *session = session_at(sessions, i);
        if (session->active_at < cutoff) {
            sessions->expired_some |= session->saved;
            session_empty(session);
            continue;
        }
        if (session->active_at < sweep_time(sessions) - sessions->ttl / SWEEPS_PER_TTL)
            keyed_drop_index(&session->marks);
        if (session->dirty)
            g_array_append_val(sessions->dirty, kept);
        sessions->live_bytes += session_bytes(session);
        *session_at(sessions, kept++) = *session;
    }
    if (kept < sessions->sessions.len)
        keyed_shrink(&sessions->sessions, sizeof(Session), kept);
}

/* The clock may have stood still for long when such a session was last active. */
static void date_adrift(Sessions *sessions)
{
    for (guint32 i = 0; i < sessions->sessions.len; i++) {
        Session *session = session_at(sessions, i);
        if (!session->adrift)
            continue;
        session->active_at = MAX(session->active_at, sessions->clock.now);
        session->adrift = false;
        session->dirty = true;
    }
}

static void vote(Sessions *sessions, guint64 voter, gint64 sent_at)
{
    Clock *clock = &sessions->clock;
    if (voter == clock->last_voter)
        return;
    clock->last_voter = voter;
    if (sent_at <= clock->now) {
        clock->votes -= clock->votes > 0;
        return;
    }
    clock->proposed = clock->votes++ ? MIN(clock->proposed, sent_at) : sent_at;
    if (clock->votes < VOTES_TO_MOVE)
        return;
    gint64 swept_at = sweep_time(sessions);
    *clock = (Clock){.now = clock->proposed, .last_voter = voter};
    if (sweep_time(sessions) == swept_at)
        return;
    date_adrift(sessions);
    sweep(sessions);
}

static Session *find_or_add(Sessions *sessions, guint64 key)
{
    Session *session = keyed_find(&sessions->sessions, sizeof *session, key);
    return session ? session : keyed_add(&sessions->sessions, sizeof *session, key);
}

guint64 sessions_expect(const Sessions *sessions, Text id)
{
    guint64 key = text_hash(id, 0);
    keyed_prefetch(&sessions->sessions, key);
    return key;
}

void sessions_expect_soon(const Sessions *sessions, guint64 key)
{
    keyed_prefetch_record(&sessions->sessions, sizeof(Session), key);
}

void sessions_expect_call(Sessions *sessions, guint64 key, const Call *call)
{
    const Session *session = keyed_find(&sessions->sessions, sizeof *session, key);
    if (!session || !session->marks.len)
        return;
    __builtin_prefetch(session->sequences.items);
    __builtin_prefetch((guint64 *)session->marks.items + session->marks.len - 1, 1);
    keyed_prefetch(&session->marks, text_hash(call->id, 0));
}

Session *sessions_touch(Sessions *sessions, Text id, gint64 sent_at)
{
    guint64 key = text_hash(id, 0);
    if (sent_at != TIME_NONE)
        vote(sessions, key, sent_at);
    Session *session = find_or_add(sessions, key);
    session->active_at = MAX(session->active_at, MAX(sent_at, sessions->clock.now));
    session->adrift = sent_at < sessions->clock.now - sessions->ttl / SWEEPS_PER_TTL;
    if (!session->dirty) {
        guint32 position = (guint32)(session - session_at(sessions, 0));
        g_array_append_val(sessions->dirty, position);
        session->dirty = true;
    }
    return session;
}

static Sequence *sequence_of(Session *session, guint64 key)
{
    Sequence *sequence = keyed_find(&session->sequences, sizeof *sequence, key);
    if (!sequence) {
        sequence = keyed_add(&session->sequences, sizeof *sequence, key);
        sequence->high = sequence->top = -1;
    }
    return sequence;
}

Sequence *session_sequence(Session *session, Text agent, bool indexed)
{
    Sequence *sequence = sequence_of(session, hash_mix(text_hash(agent, 0), indexed));
    sequence->dirty = true;
    for (size_t offset = 0; offset < MIN(sequence->slots_size, PREFETCH_BYTES); offset += 64)
        __builtin_prefetch(sequence->slots + offset);
    return sequence;
}

bool sessions_want_snapshot(const Sessions *sessions)
{
    return sessions->expired_some ||
           sessions->journal_bytes > 2 * sessions->live_bytes + SLACK_BYTES ||
           sessions->journal_pieces > SLACK_PIECES + sessions->live_bytes / 4096;
}

static void save_sequence(GString *out, Sequence *sequence)
{
    bytes_put_number(out, true);
    bytes_put_word(out, sequence->key);
    bytes_put_number(out, (guint64)sequence->low);
    bytes_put_number(out, (guint64)sequence->high + 1);
    bytes_put_number(out, (guint64)sequence->top + 1);
    bytes_put_number(out, sequence->missing);
    bytes_put_text(out, (Text){sequence->slots, sequence->slots_size});
    sequence->dirty = false;
}

static void load_sequence(BytesReader *in, Session *session)
{
    Sequence *sequence = sequence_of(session, bytes_take_word(in));
    sequence->low = (gint64)bytes_take_number(in);
    sequence->high = (gint64)(bytes_take_number(in) - 1);
    sequence->top = (gint64)(bytes_take_number(in) - 1);
    sequence->missing = bytes_take_number(in);
    Text slots = bytes_take_text(in);
    g_free(sequence->slots);
    sequence->slots = g_memdup2(slots.data, slots.len);
    sequence->slots_size = (guint32)slots.len;
}

/* A whole session replaces what the journal had under its key, which may have expired since. */
static void save_session(GString *out, Session *session, bool whole)
{
    Text marks = {session->marks.items, session->marks.len * sizeof(guint64)};
    bytes_put_word(out, session->key);
    bytes_put_number(out, (guint64)session->active_at << 2 | (guint)session->adrift << 1 | whole);
    bytes_put_text(out, text_from(marks, whole ? 0 : session->marks_saved * sizeof(guint64)));
    bytes_put_text(out, session->halves.bytes ? text_of_string(session->halves.bytes) : (Text){0});
    Sequence *sequences = session->sequences.items;
    for (guint32 i = 0; i < session->sequences.len; i++)
        if (whole || sequences[i].dirty)
            save_sequence(out, &sequences[i]);
    bytes_put_number(out, false);
    session->marks_saved = session->marks.len;
    session->saved = true;
    session->dirty = false;
}

static void load_session(BytesReader *in, Sessions *sessions)
{
    Session *session = find_or_add(sessions, bytes_take_word(in));
    guint64 head = bytes_take_number(in);
    if (head & 1)
        session_empty(session);
    session->adrift = head & 2;
    session->active_at = (gint64)(head >> 2);
    Text marks = bytes_take_text(in);
    keyed_extend(&session->marks, sizeof(guint64), marks.data, marks.len / sizeof(guint64));
    session->marks_saved = session->marks.len;
    session->saved = true;
    Text halves = bytes_take_text(in);
    halves_clear(&session->halves);
    if (halves.len)
        session->halves.bytes = g_string_new_len(halves.data, (gssize)halves.len);
    while (bytes_take_number(in))
        load_sequence(in, session);
}

static GString *start_piece(Sessions *sessions, GPtrArray *pieces)
{
    GString *piece = g_string_sized_new(4096);
    bytes_put_number(piece, FORMAT);
    text_append(piece, (Text){(const char *)&sessions->clock, sizeof sessions->clock});
    g_ptr_array_add(pieces, piece);
    sessions->journal_pieces++;
    return piece;
}

void sessions_save(Sessions *sessions, bool snapshot, GPtrArray *pieces)
{
    if (snapshot) {
        sessions->journal_bytes = sessions->journal_pieces = sessions->live_bytes = 0;
        sessions->expired_some = false;
    }
    guint32 count = snapshot ? sessions->sessions.len : sessions->dirty->len;
    GString *piece = NULL;
    for (guint32 i = 0; i < count; i++) {
        if (!piece || piece->len > PIECE_BYTES)
            piece = start_piece(sessions, pieces);
        Session *session =
            session_at(sessions, snapshot ? i : g_array_index(sessions->dirty, guint32, i));
        bool whole = snapshot || !session->saved;
        size_t before = piece->len;
        size_t new_marks = (session->marks.len - session->marks_saved) * sizeof(guint64);
        save_session(piece, session, whole);
        sessions->journal_bytes += piece->len - before;
        sessions->live_bytes += whole ? piece->len - before : new_marks;
    }
    g_array_set_size(sessions->dirty, 0);
}

bool sessions_load(Sessions *sessions, Text piece, GError **error)
{
    BytesReader in = {piece};
    bool known = bytes_take_number(&in) == FORMAT;
    Text clock = bytes_take(&in, sizeof sessions->clock);
    if (clock.len)
        memcpy(&sessions->clock, clock.data, clock.len);
    while (known && in.rest.len)
        load_session(&in, sessions);
    sessions->journal_bytes += piece.len;
    sessions->journal_pieces++;
    return (known && !in.broken) ||
           fail(error, ERROR_FAILED,
                "a stored checkpoint is damaged or from a later release; upgrade faultline, or "
                "rebuild it with `faultline replay --from earliest --promote`");
}

void sessions_loaded(Sessions *sessions)
{
    sweep(sessions);
}
