#include "base/http.h"
#include "base/jansson_auto.h"
#include "cli/database.h"
#include "cli/recall_options.h"
#include "cli/serve_pool.h"
#include "event/decode.h"
#include "event/enrich.h"
#include "serve/api.h"

#include <stdio.h>

#define MAX_QUOTED 500

/* The body of a lookup request, for the event on standard input. */
static json_t *read_question(GError **error)
{
    g_autofree char *input = NULL;
    g_autoptr(Decoder) decoder = decoder_new();
    EnrichRules rules = {0};
    g_autoptr(Enricher) enricher = enricher_new(&rules, error);
    Call call;
    if (!enricher || !g_file_get_contents("/dev/stdin", &input, NULL, error))
        return NULL;
    ShapeResult shape = decoder_read_message(decoder, text_of(input), &call, error);
    if (shape == SHAPE_REFUSED)
        return NULL;
    if (shape != SHAPE_CALL || call.outcome != OUTCOME_FAILURE) {
        error_set(error, ERROR_INPUT, "standard input holds no failed call");
        return NULL;
    }
    Facts facts;
    enrich(enricher, &call, &facts);
    const struct {
        const char *name;
        Text text;
    } fields[] = {
        {"message", facts.message},   {"project", facts_project(&facts)}, {"tool", call.tool},
        {"path", facts_path(&facts)}, {"command", facts_command(&facts)}, {"os", call.os},
    };
    json_t *question = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (fields[i].text.len)
            json_object_set_new(question, fields[i].name,
                                json_stringn(fields[i].text.data, fields[i].text.len));
    return question;
}

static bool ask_server(const Args *args, const json_t *question, GString *answer, GError **error)
{
    const char *token = args_string(args, "token");
    g_autofree char *url = http_url_join(args_string(args, "server"), "api/lookup", error);
    g_autofree char *body = json_dumps(question, JSON_COMPACT);
    g_autofree char *bearer =
        token && *token ? g_strconcat("Authorization: Bearer ", token, NULL) : NULL;
    const char *headers[] = {"Content-Type: application/json", bearer, NULL};
    g_auto(HttpResponse) response = {0};
    if (!url || !http_send(&(HttpRequest){"POST", url, headers, text_of(body)}, &response, error))
        return false;
    text_append(answer, text_of_string(response.body));
    return response.status == 200 ||
           fail(error, ERROR_FAILED, "the server answered with status %ld: %.200s", response.status,
                answer->str);
}

static bool ask_database(const Args *args, const json_t *question, GString *answer, GError **error)
{
    g_autofree char *body = json_dumps(question, JSON_COMPACT);
    g_autoptr(Pool) pool = pool_from_args(args, error);
    return pool && api_lookup(pool, text_of(body), answer, error);
}

static gint64 number_at(const json_t *result, const char *key)
{
    return json_integer_value(json_object_get(result, key));
}

/* A result of the causality tier has no counts, as its fix is for another error. */
static bool is_advice(const json_t *result)
{
    return json_string_at(result, "fix") && number_at(result, "success_count") > 0;
}

/* As a JSON string, so that nothing in it can pass for the words around it. */
static void append_quoted(GString *out, const char *text)
{
    g_autoptr(GString) line = g_string_new(NULL);
    text_append_printable(line, text_clip(text_of(text), MAX_QUOTED));
    g_autoptr(json_t) string = json_string(line->str);
    g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    g_string_append(out, quoted);
}

static void print_advice(const json_t *result)
{
    bool similar = g_strcmp0(json_string_at(result, "match_type"), "rag") == 0;
    gint64 worked = number_at(result, "success_count");
    g_autoptr(GString) advice = g_string_new("faultline: for ");
    g_string_append(advice, similar ? "the similar error " : "this error");
    if (similar)
        append_quoted(advice, json_string_at(result, "signature"));
    g_string_append_printf(
        advice,
        ", a known fix worked %" G_GINT64_FORMAT " of %" G_GUINT64_FORMAT " times: ", worked,
        (guint64)worked + (guint64)number_at(result, "failure_count"));
    text_append_printable(advice,
                          text_clip(text_of(json_string_at(result, "fix")), RECALL_MAX_FIX));
    g_autoptr(json_t) output = json_pack("{s:{s:s, s:s}}", "hookSpecificOutput", "hookEventName",
                                         "PostToolUseFailure", "additionalContext", advice->str);
    json_dumpf(output, stdout, JSON_COMPACT);
    putchar('\n');
}

static ExitStatus run(const Args *args, GError **error)
{
    g_autoptr(json_t) question = read_question(error);
    g_autoptr(GString) answer = g_string_new(NULL);
    bool remote = text_of(args_string(args, "server")).len > 0;
    if (!question || !(remote ? ask_server : ask_database)(args, question, answer, error))
        return EXIT_FAILED;
    g_autoptr(json_t) parsed = json_loadb(answer->str, answer->len, 0, NULL);
    const json_t *results = json_object_get(parsed, "results");
    if (!json_is_array(results)) {
        error_set(error, ERROR_FAILED, "--server does not answer as `faultline serve` does");
        return EXIT_FAILED;
    }
    for (size_t i = 0; i < json_array_size(results); i++) {
        if (is_advice(json_array_get(results, i))) {
            print_advice(json_array_get(results, i));
            break;
        }
    }
    return EXIT_OK;
}

static const Option options[] = {
    {"server", "URL", "Ask this `faultline serve`, not the database", .env = "FAULTLINE_SERVER"},
    {"token", "TEXT", "Its token", .env = "FAULTLINE_TOKEN"},
    {0},
};

const Command command_hook_advise = {
    .name = "hook-advise",
    .summary = "Print the advice that hook would give, with no time limit",
    .details = "It reads one failed call on standard input, and publishes nothing.",
    .examples = "faultline hook-advise --server http://localhost:8377 < failure.json",
    .options = {options, database_options, error_rules_options, embedding_options},
    .run = run,
};
