#include "recall/lookup.h"

#include "recall/embed.h"
#include "recall/reading.h"

/* The least similarity of two signatures: the share of their trigrams, or their cosine. */
#define LEAST_TRIGRAM_SIMILARITY 0.55
#define LEAST_COSINE 0.6

/* Each statement starts its parameters with these, and gives a line and whether it is on offer. */
#define ASKED(reading, room)                                                                       \
    db_string((reading)->fingerprint), db_string((reading)->project), db_string((reading)->tags),  \
        db_int(room)

static const char same_error_sql[] =
    "SELECT to_json(line), offered FROM ("
    " SELECT fingerprint, description AS signature, fix, relevance_score AS score, match_type,"
    "  offered, format('Worked %s of %s times in %s. Score %s = %s"
    "0.35 × %s success + 0.25 × %s context + 0.15 × %s universality + 0.10 × %s recency%s; %s.',"
    "   success_count, success_count + failure_count, projects_in_words(project_ids, $2),"
    "   in_words(relevance_score), CASE WHEN match_type <> 'exact' THEN '(' END,"
    "   in_words(success_rate), in_words(context_overlap), in_words(universality_score),"
    "   in_words(recency),"
    "   CASE WHEN match_type = 'exact' THEN ' + 0.15 for this project' ELSE ') / 0.85' END,"
    "   CASE WHEN offered OR relevance_score < threshold THEN 'offered from ' || in_words(threshold)"
    "   WHEN match_type <> 'exact' AND NOT states_cause(description)"
    "   THEN 'the error states no cause, so the fix stays where it worked'"
    "   ELSE 'a draft, which gives way to a proven fix' END) AS explanation,"
    "  id AS learning_id, source, action, lifecycle, json_real(confidence) AS confidence,"
    "  json_real(success_rate) AS success_rate, json_real(context_overlap) AS context_overlap,"
    "  json_real(universality_score) AS universality, recency, threshold, success_count,"
    "  failure_count, cardinality(project_ids) AS project_count,"
    "  json_time(last_success_at) AS last_success_at"
    " FROM lookup_patterns_scored($1, $2, NULL, string_to_array($3, E'\\n'), $5)"
    " WHERE offered OR $6 LIMIT $4) AS line";

/* A fix that this very error has met is judged by the tiers above, unless they held it back with no
 * context to compare: the same words must not get less than a paraphrase of them would. */
static const char similar_sql[] =
    "SELECT to_json(line), true FROM ("
    " SELECT fingerprint, description AS signature, fix, score, 'rag' AS match_type, true AS offered,"
    "  format('For a similar error, worked %s of %s times in %s."
    " Score %s = 0.7 × %s similarity + 0.2 × %s confidence + 0.1 × %s context.',"
    "   success_count, success_count + failure_count, projects_in_words(project_ids, $2),"
    "   in_words(score), in_words(similarity), in_words(confidence), in_words(context_overlap))"
    "   AS explanation,"
    "  id AS learning_id, source, action, lifecycle, json_real(confidence) AS confidence,"
    "  json_real(success_count::float8 / (success_count + failure_count)) AS success_rate,"
    "  json_real(context_overlap) AS context_overlap,"
    "  json_real(universality(project_ids)) AS universality,"
    "  recency($5 - last_success_at) AS recency, json_real(similarity) AS similarity, success_count,"
    "  failure_count, cardinality(project_ids) AS project_count,"
    "  json_time(last_success_at) AS last_success_at"
    " FROM (SELECT DISTINCT ON (fix) * FROM fixes_of_similar(errors_like_text($6, $7, $8)"
    "   || CASE WHEN $9::real[] IS NOT NULL THEN errors_like_embedding($9, $10) END,"
    "   $2, string_to_array($3, E'\\n'))"
    "  WHERE (learning_id($1, fix) NOT IN (SELECT learning_id FROM fixes_of($1, $2)) OR id IN ("
    "   SELECT id FROM lookup_patterns_scored($1, $2, NULL, string_to_array($3, E'\\n'), $5)"
    "   WHERE NOT offered AND context_overlap = 0.5))"
    "  AND NOT is_for_other_name(fix, description, $6)"
    "  AND states_cause($6) AND NOT EXISTS (SELECT FROM quarantined_errors WHERE fingerprint = $1)"
    "  ORDER BY fix, score DESC, fingerprint) AS best"
    " ORDER BY score DESC, fix LIMIT $4) AS line";

/* The fix of an earlier error is scored in that error's own category. */
static const char causes_sql[] =
    "SELECT to_json(line), true FROM ("
    " SELECT coalesce(cause_fingerprint, $1) AS fingerprint,"
    "  CASE WHEN cause_fingerprint IS NULL THEN $6 ELSE cause END AS signature,"
    "  (SELECT fix FROM lookup_patterns_scored(cause_fingerprint, $2, NULL, ARRAY("
    "    SELECT tag FROM unnest(string_to_array($3, E'\\n')) tag WHERE NOT starts_with(tag, 'cat:')"
    "    UNION ALL SELECT tag FROM learned_errors, unnest(tags) tag"
    "    WHERE fingerprint = cause_fingerprint AND starts_with(tag, 'cat:')), $5)"
    "   WHERE offered LIMIT 1) AS fix,"
    "  score, 'causality' AS match_type, true AS offered,"
    "  format(CASE WHEN cause_fingerprint IS NULL THEN 'Named as the cause in %s of %s reports.'"
    "   ELSE 'This other error came shortly before, %s times of %s.' END, count, total)"
    "   AS explanation,"
    "  cause, count AS cause_count, total AS cause_total"
    " FROM (SELECT * FROM causes_of($1, $6, $2)"
    "  ORDER BY score DESC, cause, cause_fingerprint LIMIT $4) AS causes) AS line";

typedef struct {
    Recall *recall;
    Db *db;
    Reading reading;
    GString *lines;
    gint64 room;
    bool offered;
} Lookup;

static bool add_lines(Lookup *lookup, const char *sql, const DbValue *values, GError **error)
{
    g_autoptr(PGresult) rows = db_query(lookup->db, sql, values, error);
    for (int row = 0; rows && row < PQntuples(rows); row++, lookup->room--) {
        text_append(lookup->lines, db_get_text(rows, row, 0));
        g_string_append_c(lookup->lines, '\n');
        lookup->offered |= db_get_bool(rows, row, 1);
    }
    return rows != NULL;
}

/* Trigrams still serve when the endpoint does not. */
static char *try_embedding(const Lookup *lookup)
{
    const EmbeddingEndpoint *endpoint = recall_embeddings(lookup->recall);
    g_autoptr(GError) error = NULL;
    char *embedding =
        endpoint->url ? embed_query(endpoint, lookup->db, lookup->reading.signature, &error) : NULL;
    if (error)
        g_warning("searching without embeddings: %s", error->message);
    return embedding;
}

static bool add_similar(Lookup *lookup, GError **error)
{
    const Reading *reading = &lookup->reading;
    if (g_str_equal(reading->sketch, "{}"))
        return true;
    g_autofree char *embedding = try_embedding(lookup);
    return add_lines(lookup, similar_sql,
                     DB_VALUES(ASKED(reading, lookup->room), db_string(reading->at),
                               db_string(reading->signature), db_string(reading->sketch),
                               db_real(LEAST_TRIGRAM_SIMILARITY), db_string(embedding),
                               db_real(LEAST_COSINE)),
                     error);
}

bool lookup_run(Recall *recall, Db *db, const LookupRequest *request, GString *lines,
                GError **error)
{
    Lookup lookup = {recall, db, .lines = lines,
                     .room = request->limit ? request->limit : LOOKUP_DEFAULT_LIMIT};
    const Reading *reading = &lookup.reading;
    if (lookup.room < 1 || lookup.room > LOOKUP_MAX_LIMIT)
        return fail(error, ERROR_INPUT, "the limit is not from 1 to %d", LOOKUP_MAX_LIMIT);
    if (!recall_read(recall, &request->failure, &lookup.reading, error) ||
        !add_lines(
            &lookup, same_error_sql,
            DB_VALUES(ASKED(reading, lookup.room), db_string(reading->at), db_int(request->below)),
            error))
        return false;
    if (lookup.room && (request->all_tiers || !lookup.offered) && !add_similar(&lookup, error))
        return false;
    return !lookup.room || add_lines(&lookup, causes_sql,
                                     DB_VALUES(ASKED(reading, lookup.room), db_string(reading->at),
                                               db_string(reading->signature)),
                                     error);
}

bool lookup_warn_of_gaps(Db *db, GError **error)
{
    g_autoptr(PGresult) row = db_query(db, "SELECT extension_schema('pg_trgm')", NULL, error);
    if (row && PQgetisnull(row, 0, 0))
        g_warning("similar-text search by trigrams is off, because this role cannot create or use "
                  "pg_trgm; to turn it on, have an administrator run CREATE EXTENSION pg_trgm");
    return row != NULL;
}
