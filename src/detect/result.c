#include "detect/result.h"

#include "base/json_write.h"

#define UNIVERSAL_PROJECTS 3

double universality(size_t projects)
{
    return (double)MIN(projects, UNIVERSAL_PROJECTS) / UNIVERSAL_PROJECTS;
}

static void append_field(GString *out, Text name, const Result *result)
{
    const Entry *entry = result->entry;
    if (text_equal(name, TEXT("tool")))
        g_string_append(out, entry->tool);
    else if (text_equal(name, TEXT("detail")))
        g_string_append(out, entry->detail);
    else if (text_equal(name, TEXT("count")))
        g_string_append_printf(out, "%" G_GUINT64_FORMAT, entry->evidence->occurrences);
    else if (text_equal(name, TEXT("sessions")))
        g_string_append_printf(out, "%" G_GUINT64_FORMAT, entry->evidence->sessions);
    else if (text_equal(name, TEXT("total")))
        g_string_append_printf(out, "%" G_GUINT64_FORMAT, result->total);
    else if (text_equal(name, TEXT("percent")))
        g_string_append_printf(out, "%.0f", result_confidence(result) * 100);
    else if (text_equal(name, TEXT("verdict")))
        g_string_append(out, g_str_equal(entry->detail, "recovered")
                                 ? "successfully recovered after retry"
                                 : "failed persistently despite retry");
}

static void append_template(GString *out, const char *template, const Result *result)
{
    for (Text rest = text_of(template); rest.len;) {
        text_append(out, text_cut(&rest, '{'));
        append_field(out, text_cut(&rest, '}'), result);
    }
}

void result_append_title(GString *out, const Result *result)
{
    append_template(out, kinds[result->entry->kind].title, result);
}

void result_append_key(GString *out, const Result *result)
{
    char digits[16];
    if (result->entry->window != ALL_TIME) {
        timestamp_append(out, result->entry->window, 3);
        g_string_append_c(out, '/');
    }
    text_append(out, text_of_id(result->id, digits));
}

static void put_original_fields(GString *out, const Result *result)
{
    const Evidence *evidence = result->entry->evidence;
    const KindInfo *kind = &kinds[result->entry->kind];
    g_autoptr(GString) summary = g_string_append_c(g_string_new(kind->family), ':');
    append_template(summary, kind->summary, result);
    json_put_id(out, "pattern_id", result->id);
    json_put_text(out, "pattern_type", TEXT("tool_failure"));
    smallest_put_json(out, "affected_files", &evidence->files);
    json_put_text(out, "error_summary", text_of_string(summary));
    json_put_int(out, "occurrences", (gint64)evidence->occurrences);
    json_put_real(out, "confidence", result_confidence(result), 4);
    smallest_put_json(out, "evidence_session_ids", &evidence->session_ids);
}

static void put_example(GString *out, const Example *example)
{
    json_put_open(out, "example", '{');
    json_put_text(out, "session_id", example->session);
    json_put_text_or_null(out, "target", example->target);
    json_put_text_or_null(out, "error_message", example->message);
    json_put_close(out, '}');
}

static void put_rates(GString *out, const Result *result)
{
    if (!result->tool) {
        g_string_append(out, ",\"calls\":null,\"failure_rate\":null,\"lift\":null");
        return;
    }
    json_put_int(out, "calls", (gint64)result->entry->calls);
    json_put_real(out, "failure_rate", result_failure_rate(result), 4);
    json_put_real(out, "lift", result_lift(result), 4);
}

void result_append_json(GString *out, const Tally *tally, const Result *result, const View *view)
{
    static const char *const admissions[] = {NULL, "confidence", "support"};
    const Entry *entry = result->entry;
    Evidence *evidence = entry->evidence;
    evidence_settle(tally, evidence);
    json_put_open(out, NULL, '{');
    put_original_fields(out, result);
    json_put_text(out, "family", text_of(kinds[entry->kind].family));
    json_put_text(out, "kind", text_of(kinds[entry->kind].name));
    json_put_text(out, "tool_name", text_of(entry->tool));
    json_put_text(out, "detail", text_of(entry->detail));
    json_put_time(out, "window_start", entry->window);
    json_put_int(out, "distinct_sessions", (gint64)evidence->sessions);
    json_put_int(out, "project_count", evidence->projects.len);
    smallest_put_json(out, "project_ids", &evidence->project_ids);
    json_put_real(out, "universality_score", universality(evidence->projects.len), 16);
    json_put_time(out, "first_seen", evidence->first_seen);
    json_put_time(out, "last_seen", evidence->last_seen);
    json_put_int(out, "time_lost_ms", (gint64)evidence->time_lost_ms);
    put_example(out, evidence->example);
    json_put_text_or_null(out, "admitted_by", text_of(admissions[result->admitted]));
    put_rates(out, result);
    if (view_narrows(view)) {
        Amounts amounts = view_amounts(view, entry);
        json_put_int(out, "occurrences_in_view", (gint64)amounts.occurrences);
        json_put_int(out, "time_lost_ms_in_view", (gint64)amounts.time_lost_ms);
    }
    json_put_close(out, '}');
}
