#include "store/learned.h"

#include "base/json_write.h"
#include "detect/learn_read.h"
#include "store/sketch.h"

/* Rows go to Postgres as JSON arrays of about this many bytes. */
#define BATCH_SIZE (4 << 20)

static void put_tags(GString *out, const Entry *entry)
{
    g_autoptr(GArray) tags = learned_tags(entry);
    json_put_open(out, "tags", '[');
    for (guint i = 0; i < tags->len; i++)
        json_put_text(out, NULL, g_array_index(tags, Text, i));
    json_put_close(out, ']');
}

static void put_shares(GString *out, const Entry *entry, bool times)
{
    g_autoptr(GArray) shares = learned_shares(entry);
    json_put_open(out, "projects", '[');
    for (guint i = 0; i < shares->len; i++)
        json_put_text(out, NULL, text_of(g_array_index(shares, Share, i).project));
    json_put_close(out, ']');
    json_put_open(out, "counts", '[');
    for (guint i = 0; i < shares->len; i++)
        json_put_int(out, NULL, (gint64)g_array_index(shares, Share, i).count);
    json_put_close(out, ']');
    json_put_open(out, "times", '[');
    for (guint i = 0; times && i < shares->len; i++)
        json_put_time(out, NULL, g_array_index(shares, Share, i).last_seen);
    json_put_close(out, ']');
}

static bool is_error(const Entry *entry)
{
    return entry->kind == KIND_FINGERPRINT;
}

static void put_error(GString *out, Tally *tally, const Entry *entry)
{
    LearnedError learned = learned_error(entry);
    Evidence *evidence = entry->evidence;
    json_put_text(out, "coarse", learned.coarse);
    json_put_text(out, "signature", learned.signature);
    put_tags(out, entry);
    json_put_int(out, "occurrences", (gint64)evidence->occurrences);
    json_put_time(out, "first_seen", evidence->first_seen);
    json_put_time(out, "last_seen", evidence->last_seen);
    evidence_settle(tally, evidence);
    smallest_put_json(out, "seen_in", &evidence->project_ids);
}

static bool is_fix(const Entry *entry)
{
    return entry->kind == KIND_FIX_WORKED || entry->kind == KIND_FIX_FAILED;
}

static void put_fix(GString *out, Tally *tally G_GNUC_UNUSED, const Entry *entry)
{
    json_put_text(out, "fix", text_of(entry->detail));
    json_put_bool(out, "worked", entry->kind == KIND_FIX_WORKED);
    put_tags(out, entry);
    put_shares(out, entry, true);
}

static bool is_success(const Entry *entry)
{
    return entry->kind == KIND_FIX_WORKED;
}

static void put_searchable(GString *out, Tally *tally, const Entry *entry)
{
    const Entry *error =
        tally_find(tally, KIND_FINGERPRINT, ALL_TIME, text_of(entry->tool), (Text){0});
    Text signature = error ? learned_error(error).signature : (Text){0};
    json_put_text(out, "signature", signature);
    json_put_open(out, "sketch", '"');
    sketch_append(out, signature);
    json_put_close(out, '"');
}

/* Most pairs of errors meet in one session only, and say nothing. */
static bool is_sequence(const Entry *entry)
{
    return entry->kind == KIND_PRECEDES && entry->evidence->sessions >= 2;
}

static void put_sequence(GString *out, Tally *tally G_GNUC_UNUSED, const Entry *entry)
{
    json_put_text(out, "preceded_by", text_of(entry->detail));
    json_put_int(out, "total", (gint64)entry->evidence->occurrences);
    put_shares(out, entry, false);
}

typedef struct {
    bool (*takes)(const Entry *entry);
    void (*put)(GString *out, Tally *tally, const Entry *entry); /* all but the fingerprint */
    const char *sql;
} Destination;

static const Destination destinations[] = {
    {is_error, put_error,
     "INSERT INTO learned_errors SELECT * FROM json_populate_recordset(NULL::learned_errors, $1)"
     " ON CONFLICT (fingerprint) DO UPDATE SET coarse = excluded.coarse,"
     " signature = excluded.signature, tags = excluded.tags, occurrences = excluded.occurrences,"
     " seen_in = excluded.seen_in, first_seen = excluded.first_seen, last_seen = excluded.last_seen"},
    {is_fix, put_fix,
     "INSERT INTO learned_fixes SELECT * FROM json_to_recordset($1) AS (fingerprint text, fix text,"
     " worked boolean, tags text[], projects text[], counts bigint[], times timestamptz[])"
     " ON CONFLICT (fingerprint, fix, worked) DO UPDATE SET languages = excluded.languages,"
     " projects = excluded.projects, counts = excluded.counts, times = excluded.times"},
    {is_sequence, put_sequence,
     "INSERT INTO learned_sequences"
     " SELECT * FROM json_populate_recordset(NULL::learned_sequences, $1)"
     " ON CONFLICT (fingerprint, preceded_by) DO UPDATE"
     " SET total = excluded.total, projects = excluded.projects, counts = excluded.counts"},
    {is_success, put_searchable,
     "WITH given AS (SELECT DISTINCT ON (fingerprint) * FROM json_to_recordset($1)"
     "  AS (fingerprint text COLLATE \"C\", signature text, sketch text)),"
     " added AS (INSERT INTO searchable_errors SELECT fingerprint, signature FROM given"
     "  ON CONFLICT DO NOTHING RETURNING fingerprint)"
     " INSERT INTO searchable_keys SELECT unnest(sketch::bigint[]), fingerprint FROM given"
     " WHERE fingerprint IN (SELECT fingerprint FROM added)"},
};

static bool send_rows(Db *db, const Destination *destination, GString *rows, GError **error)
{
    json_put_close(rows, ']');
    bool sent = rows->len == strlen("[]") ||
                db_exec(db, destination->sql, DB_VALUES(db_string(rows->str)), error);
    g_string_assign(rows, "[");
    return sent;
}

static bool write_rows(Db *db, const Destination *destination, Tally *tally,
                       const GArray *positions, GError **error)
{
    g_autoptr(GString) rows = g_string_new("[");
    for (guint i = 0; i < positions->len; i++) {
        const Entry *entry = tally_at(tally, g_array_index(positions, guint32, i));
        if (!entry->evidence || !destination->takes(entry))
            continue;
        json_put_open(rows, NULL, '{');
        json_put_text(rows, "fingerprint", text_of(entry->tool));
        destination->put(rows, tally, entry);
        json_put_close(rows, '}');
        if (rows->len > BATCH_SIZE && !send_rows(db, destination, rows, error))
            return false;
    }
    return send_rows(db, destination, rows, error);
}

/* Not TRUNCATE, which would make lookups wait. */
static const char forget[] =
    "DELETE FROM learned_errors; DELETE FROM learned_fixes; DELETE FROM learned_sequences";

/* This comes after the new rows, so an error that stays keeps its embedding. */
static const char prune[] =
    "WITH gone AS (DELETE FROM searchable_errors s"
    "  WHERE NOT EXISTS (SELECT FROM learned_fixes f WHERE f.fingerprint = s.fingerprint AND worked)"
    "  AND NOT EXISTS (SELECT FROM recorded_errors r WHERE r.fingerprint = s.fingerprint)"
    "  RETURNING fingerprint)"
    " DELETE FROM searchable_keys WHERE fingerprint IN (SELECT fingerprint FROM gone)";

bool learned_sync(Db *db, Tally *tally, const GArray *positions, bool replace, GError **error)
{
    if (replace && !db_script(db, forget, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(destinations); i++)
        if (!write_rows(db, &destinations[i], tally, positions, error))
            return false;
    return !replace || db_script(db, prune, error);
}
