#include "store/results.h"

#include "detect/result.h"
#include "store/db_array.h"
#include "store/outbox.h"

#define FLUSH_BYTES ((size_t)512 << 10)
#define MAX_FINGERPRINTS 100

typedef struct {
    guint64 key;
    guint64 digest;
    bool reported;
    bool current; /* the tally has its pattern */
} Row;

typedef struct {
    guint64 key;
    gint64 start;
} StaleWindow;

enum { KEYS, STATES, DIGESTS, FINGERPRINTS, LINES, OUT_KEYS, COLUMNS };

struct ResultTable {
    Tally *tally;
    Ranker *ranker;
    Keyed rows;
    Keyed stale;
    GString *columns[COLUMNS];
    GString *key, *line;
};

static guint64 row_key(gint64 window, guint64 id)
{
    return hash_mix(id, (guint64)window);
}

static guint64 row_key_of_text(Text key)
{
    gint64 window = key.len > 16 ? timestamp_parse(text_cut(&key, '/')) : ALL_TIME;
    return row_key(window, g_ascii_strtoull(key.data, NULL, 16));
}

static bool on_row(void *data, const PGresult *stored, GError **error G_GNUC_UNUSED)
{
    ResultTable *table = data;
    Row *row = keyed_add(&table->rows, sizeof *row, row_key_of_text(db_get_text(stored, 0, 0)));
    row->digest = (guint64)db_get_int(stored, 0, 1);
    row->reported = db_get_bool(stored, 0, 2);
    return true;
}

ResultTable *result_table_open(Db *db, Tally *tally, const Settings *settings, GError **error)
{
    static const DbArrayType types[COLUMNS] = {DB_ARRAY_BYTEA, DB_ARRAY_BIGINT, DB_ARRAY_BIGINT,
                                               DB_ARRAY_TEXT,  DB_ARRAY_BYTEA,  DB_ARRAY_BYTEA};
    ResultTable *table = g_new0(ResultTable, 1);
    table->tally = tally;
    table->ranker = ranker_new(tally, settings);
    table->key = g_string_new(NULL);
    table->line = g_string_new(NULL);
    for (size_t i = 0; i < COLUMNS; i++)
        table->columns[i] = db_array_new(types[i]);
    if (!db_each(db, "SELECT key, digest, reported FROM results", NULL, on_row, table, error))
        g_clear_pointer(&table, result_table_free);
    return table;
}

void result_table_free(ResultTable *table)
{
    for (size_t i = 0; i < COLUMNS; i++)
        g_string_free(table->columns[i], TRUE);
    g_string_free(table->key, TRUE);
    g_string_free(table->line, TRUE);
    keyed_clear(&table->rows);
    keyed_clear(&table->stale);
    ranker_free(table->ranker);
    g_free(table);
}

static bool flush(ResultTable *table, Db *db, Lease *lease, GError **error)
{
    GString **columns = table->columns;
    bool ok =
        !db_array_len(columns[KEYS]) ||
        db_exec(
            db,
            "INSERT INTO results SELECT key, state = 1, digest, string_to_array(list, ' '), line"
            " FROM unnest($1::bytea[], $2::bigint[], $3::bigint[], $4::text[], $5::bytea[])"
            "  AS given (key, state, digest, list, line)"
            " ON CONFLICT (key) DO UPDATE SET reported = excluded.reported,"
            "  digest = excluded.digest, fingerprints = excluded.fingerprints, line = excluded.line",
            DB_VALUES(db_array(columns[KEYS]), db_array(columns[STATES]),
                      db_array(columns[DIGESTS]), db_array(columns[FINGERPRINTS]),
                      db_array(columns[LINES])),
            error);
    ok = ok && outbox_add_results(db, lease, columns[OUT_KEYS], error);
    for (size_t i = 0; i < COLUMNS; i++)
        db_array_empty(columns[i]);
    return ok;
}

static bool outranks(const Label *a, const Label *b)
{
    return a->count != b->count ? a->count > b->count : strcmp(a->text, b->text) < 0;
}

/* The most frequent first, separated by spaces. */
static void add_fingerprints(GString *column, const Evidence *evidence)
{
    const Label *labels = evidence->labels.items;
    const Label *top[MAX_FINGERPRINTS + 1];
    size_t len = 0;
    for (guint32 i = 0; i < evidence->labels.len; i++) {
        size_t place = len;
        for (; place && outranks(&labels[i], top[place - 1]); place--)
            top[place] = top[place - 1];
        top[place] = &labels[i];
        len = MIN(len + 1, MAX_FINGERPRINTS);
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < len; i++)
        text_append(i ? g_string_append_c(list, ' ') : list, text_of(top[i]->text));
    db_array_add(column, text_of_string(list));
}

static void write_row(ResultTable *table, Row *row, const Result *result)
{
    GString **columns = table->columns;
    result_append_json(g_string_truncate(table->line, 0), table->tally, result, NULL);
    Text line = text_of_string(table->line);
    guint64 digest = text_hash(line, result->entry->evidence->labels_digest);
    if (digest == row->digest && row->reported == result->reported)
        return;
    result_append_key(g_string_truncate(table->key, 0), result);
    if (result->reported || row->reported)
        db_array_add(columns[OUT_KEYS], text_of_string(table->key));
    db_array_add(columns[KEYS], text_of_string(table->key));
    db_array_add_int(columns[STATES], result->reported);
    db_array_add_int(columns[DIGESTS], (gint64)digest);
    add_fingerprints(columns[FINGERPRINTS], result->entry->evidence);
    db_array_add(columns[LINES], line);
    row->digest = digest;
    row->reported = result->reported;
}

static bool update_window(ResultTable *table, Db *db, Lease *lease, gint64 window, bool settle,
                          GError **error)
{
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(Result));
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(Result));
    ranker_rank(table->ranker, window, NULL, results, others);
    for (guint i = 0; i < others->len + results->len; i++) {
        /* Tombstones go first, so that a consumer never holds more than the cap. */
        const Result *result = i < others->len ? &g_array_index(others, Result, i)
                                               : &g_array_index(results, Result, i - others->len);
        guint64 key = row_key(window, result->id);
        Row *row = keyed_find(&table->rows, sizeof *row, key);
        row = row ? row : keyed_add(&table->rows, sizeof *row, key);
        row->current = true;
        if (settle || result->reported || row->reported)
            write_row(table, row, result);
        if (table->columns[LINES]->len > FLUSH_BYTES && !flush(table, db, lease, error))
            return false;
    }
    return true;
}

/* The windows that changed, which are stale from now until they are settled. */
static GArray *notice(ResultTable *table)
{
    GArray *windows = ranker_notice(table->ranker);
    for (guint i = 0; i < windows->len; i++) {
        gint64 start = g_array_index(windows, gint64, i);
        guint64 key = hash_mix(0, (guint64)start);
        if (!keyed_find(&table->stale, sizeof(StaleWindow), key))
            ((StaleWindow *)keyed_add(&table->stale, sizeof(StaleWindow), key))->start = start;
    }
    return windows;
}

void result_table_notice(ResultTable *table)
{
    g_array_unref(notice(table));
}

bool result_table_update(ResultTable *table, Db *db, Lease *lease, bool settle, GError **error)
{
    g_autoptr(GArray) windows = notice(table);
    bool ok = true;
    for (guint i = 0; ok && !settle && i < windows->len; i++)
        ok = update_window(table, db, lease, g_array_index(windows, gint64, i), false, error);
    const StaleWindow *stale = table->stale.items;
    for (guint32 i = 0; ok && settle && i < table->stale.len; i++)
        ok = update_window(table, db, lease, stale[i].start, true, error);
    if (settle)
        keyed_clear(&table->stale);
    return ok && flush(table, db, lease, error);
}

typedef struct {
    ResultTable *table;
    GString *keys;
} Sweep;

static bool on_swept_row(void *data, const PGresult *stored, GError **error G_GNUC_UNUSED)
{
    Sweep *sweep = data;
    Text key = db_get_text(stored, 0, 0);
    Row *row = keyed_find(&sweep->table->rows, sizeof *row, row_key_of_text(key));
    if (!row || row->current)
        return true;
    db_array_add(sweep->keys, key);
    if (row->reported)
        db_array_add(sweep->table->columns[OUT_KEYS], key);
    *row = (Row){row->key};
    return true;
}

bool result_table_sweep(ResultTable *table, Db *db, Lease *lease, GError **error)
{
    g_autoptr(GString) keys = db_array_new(DB_ARRAY_BYTEA);
    return db_each(db, "SELECT key FROM results", NULL, on_swept_row, &(Sweep){table, keys},
                   error) &&
           db_exec(db, "DELETE FROM results WHERE key = ANY ($1::bytea[])",
                   DB_VALUES(db_array(keys)), error) &&
           flush(table, db, lease, error);
}
