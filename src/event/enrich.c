#include "event/enrich.h"

#include "base/keyed.h"
#include "event/heredoc.h"
#include "event/place.h"
#include "event/scrub.h"

#define MAX_PATH 4096
#define MAX_COMMAND 8192
#define MAX_NAME 256
#define MAX_CAUSE 300
#define SHAPE_KEYS 10
#define MAX_SHAPES 4096

enum {
    PLAIN_PATH,
    SAFE_PATH,
    SAFE_COMMAND,
    MASKED_COMMAND,
    SAFE_PROJECT,
    SAFE_TYPE,
    SAFE_OTHER,
    SCRATCHES
};

typedef struct {
    guint64 key;
    Text shape;
} KnownShape;

struct Enricher {
    const EnrichRules *rules;
    Scrubber *scrubber;
    Diagnoser *diagnoser;
    GString *scratch[SCRATCHES];
    Keyed shapes; /* a tool's calls have few shapes, and sorting for each call would be slow */
    GStringChunk *shape_texts;
};

Enricher *enricher_new(const EnrichRules *rules, GError **error)
{
    Diagnoser *diagnoser = diagnoser_new(rules->error_rules, error);
    if (!diagnoser)
        return NULL;
    Enricher *enricher = g_new0(Enricher, 1);
    enricher->rules = rules;
    enricher->diagnoser = diagnoser;
    enricher->scrubber = scrubber_new();
    enricher->shape_texts = g_string_chunk_new(4096);
    for (size_t i = 0; i < SCRATCHES; i++)
        enricher->scratch[i] = g_string_new(NULL);
    return enricher;
}

void enricher_free(Enricher *enricher)
{
    for (size_t i = 0; i < SCRATCHES; i++)
        g_string_free(enricher->scratch[i], TRUE);
    keyed_clear(&enricher->shapes);
    g_string_chunk_free(enricher->shape_texts);
    scrubber_free(enricher->scrubber);
    diagnoser_free(enricher->diagnoser);
    g_free(enricher);
}

/* Never with NULL data, which in Facts means "not worked out yet". */
static Text safe(Enricher *enricher, Text text, size_t limit, int scratch)
{
    return text.len ? text_clip(scrub(enricher->scrubber, text, enricher->scratch[scratch]), limit)
                    : TEXT("");
}

static void enrich_error(Enricher *enricher, const Call *call, Facts *facts)
{
    facts->message = diagnoser_clean(enricher->diagnoser, call->message);
    if (enricher->rules->strict) {
        facts->outcome = OUTCOME_FAILURE;
        facts->diagnosis =
            (Diagnosis){.type = TEXT("unknown"), .cause = text_clip(facts->message, MAX_CAUSE)};
    } else {
        diagnose(enricher->diagnoser, facts->message, facts_path(facts), facts_command(facts),
                 &facts->diagnosis);
        if (facts->diagnosis.declined)
            facts->outcome = OUTCOME_DECLINED;
        else if (facts->outcome == OUTCOME_DECLINED)
            facts->diagnosis.type = TEXT("interrupted");
    }
    Text given = safe(enricher, text_trim(call->error_type), MAX_PATH, SAFE_TYPE);
    /* A transcript marks a hook's block as it does any denial, and the message may say more. */
    bool blocked = text_equal(given, TEXT("not_permitted")) &&
                   text_equal(facts->diagnosis.type, TEXT("hook_blocked"));
    facts->error_type = given.len && !blocked ? given : facts->diagnosis.type;
}

void enrich(Enricher *enricher, const Call *call, Facts *facts)
{
    facts->call = call;
    facts->strict = enricher->rules->strict;
    facts->outcome = call->outcome;
    facts->enricher = enricher;
    facts->path = facts->command = facts->project = facts->shape = (Text){0};
    if (call->outcome == OUTCOME_FAILURE || call->outcome == OUTCOME_DECLINED)
        enrich_error(enricher, call, facts);
}

Text facts_path(Facts *facts)
{
    if (facts->path.data)
        return facts->path;
    Enricher *enricher = facts->enricher;
    Text path = {0};
    if (!enricher->rules->strict)
        path = place_relative_path(facts->call, enricher->scratch[PLAIN_PATH]);
    else if (!text_equal(facts->call->path_key, TEXT("notebook_path")))
        path = place_plain_path(facts->call->path, enricher->scratch[PLAIN_PATH]);
    return facts->path = safe(enricher, path, MAX_PATH, SAFE_PATH);
}

Text facts_command(Facts *facts)
{
    if (facts->command.data)
        return facts->command;
    Enricher *enricher = facts->enricher;
    /* Scrubbed first, so that a here-document's hash says nothing of a secret in it. */
    Text command = safe(enricher, text_trim(facts->call->command), G_MAXSIZE, SAFE_COMMAND);
    command = heredoc_mask(command, enricher->scratch[MASKED_COMMAND]);
    return facts->command = text_trim(text_clip(command, MAX_COMMAND));
}

Text facts_project(Facts *facts)
{
    const char *const *map = (const char *const *)facts->enricher->rules->project_map;
    if (!facts->project.data)
        facts->project =
            safe(facts->enricher, place_project(facts->call, map), MAX_NAME, SAFE_PROJECT);
    return facts->project;
}

Text facts_target(Facts *facts)
{
    Text path = facts_path(facts);
    return path.len || facts->strict ? path : facts_command(facts);
}

Text facts_safe(Facts *facts, Text text, size_t limit)
{
    return safe(facts->enricher, text, limit, SAFE_OTHER);
}

static Text safe_keys(Facts *facts, GStringChunk *strings)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    for (Text rest = facts->call->keys; rest.len && keys->len < MAX_COMMAND;) {
        text_append(keys, facts_safe(facts, text_cut(&rest, '\0'), MAX_NAME));
        g_string_append_c(keys, '\0');
    }
    return (Text){g_string_chunk_insert_len(strings, keys->str, (gssize)keys->len), keys->len};
}

Call facts_safe_call(Facts *facts, GStringChunk *strings)
{
    Call call = *facts->call;
    Text *others[] = {&call.error_type, &call.path,      &call.project, &call.root,
                      &call.workspace,  &call.directory, &call.phase,   &call.workflow_version,
                      &call.os,         &call.runtime};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        Text text = facts_safe(facts, *others[i], (size_t)2 * MAX_PATH);
        if (text.len && text.data != others[i]->data)
            text.data = g_string_chunk_insert_len(strings, text.data, (gssize)text.len);
        *others[i] = text;
    }
    bool erred = call.outcome == OUTCOME_FAILURE || call.outcome == OUTCOME_DECLINED;
    call.message = erred ? facts->message : (Text){0};
    call.command = facts_command(facts);
    call.keys = safe_keys(facts, strings);
    return call;
}

static Text make_shape(Facts *facts)
{
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(Text));
    for (Text rest = facts->call->keys; rest.len;) {
        Text name = text_cut(&rest, '\0');
        g_array_append_val(names, name);
    }
    g_array_sort(names, text_order);
    g_autoptr(GString) shape = g_string_new(NULL);
    for (guint i = 0, taken = 0; i < names->len && taken < SHAPE_KEYS; i++) {
        Text name = g_array_index(names, Text, i);
        if (i && text_equal(name, g_array_index(names, Text, i - 1)))
            continue;
        if (taken++)
            g_string_append_c(shape, '|');
        text_append(shape, facts_safe(facts, name, MAX_NAME));
    }
    return text_of(g_string_chunk_insert(facts->enricher->shape_texts, shape->str));
}

Text facts_shape(Facts *facts)
{
    if (facts->shape.data || !facts->call->keys.len)
        return facts->shape;
    Enricher *enricher = facts->enricher;
    guint64 key = text_hash(facts->call->keys, 0);
    KnownShape *known = keyed_find(&enricher->shapes, sizeof *known, key);
    if (!known) {
        if (enricher->shapes.len == MAX_SHAPES) {
            keyed_clear(&enricher->shapes);
            g_string_chunk_clear(enricher->shape_texts);
        }
        known = keyed_add(&enricher->shapes, sizeof *known, key);
        known->shape = make_shape(facts);
    }
    return facts->shape = known->shape;
}
