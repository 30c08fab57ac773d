#include "detect/detector.h"

#include "detect/learn.h"
#include "detect/window.h"

struct Detector {
    Enricher *enricher;
    Counter counter;
    GString *half;
    Kind contexts[KIND_COUNT];
    size_t context_count;
};

Detector *detector_new(const Settings *settings, GError **error)
{
    Enricher *enricher = enricher_new(&settings->rules, error);
    if (!enricher)
        return NULL;
    Detector *detector = g_new0(Detector, 1);
    detector->enricher = enricher;
    detector->counter = (Counter){settings, tally_new((size_t)settings->max_evidence),
                                  g_string_new(NULL), g_string_new(NULL)};
    detector->half = g_string_new(NULL);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds[kind].context && !(kinds[kind].default_only && settings->rules.strict))
            detector->contexts[detector->context_count++] = kind;
    return detector;
}

void detector_free(Detector *detector)
{
    enricher_free(detector->enricher);
    tally_free(detector->counter.tally);
    g_string_free(detector->counter.scratch, TRUE);
    g_string_free(detector->counter.slot, TRUE);
    g_string_free(detector->half, TRUE);
    g_free(detector);
}

bool detector_has_news(const Detector *detector)
{
    return detector->counter.news;
}

size_t detector_entries(const Detector *detector)
{
    return detector->counter.tally->entries.len;
}

Tally *detector_take_tally(Detector *detector)
{
    Tally *tally = detector->counter.tally;
    detector->counter.tally = tally_new(tally->max_evidence);
    detector->counter.news = false;
    return tally;
}

static void count_total(Counter *counter, Text which)
{
    count_call(counter, KIND_TOTAL, (Text){0}, which, TIME_NONE);
}

/* `failure` is NULL for a success. */
static void count_contexts(Detector *detector, Facts *facts, const Occurrence *failure)
{
    Counter *counter = &detector->counter;
    const Call *call = facts->call;
    for (size_t i = 0; i < detector->context_count; i++) {
        Kind kind = detector->contexts[i];
        Text detail = kinds[kind].context(facts, counter->scratch);
        if (detail.len && !facts->strict)
            count_call(counter, kind, call->tool, detail, call->time);
        if (detail.len && failure)
            count_occurrence(counter, kind, call->tool, detail, failure);
    }
}

static void count_failure(Detector *detector, Facts *facts, gint64 index)
{
    Counter *counter = &detector->counter;
    Occurrence failure = occurrence_of(facts, index);
    count_occurrence(counter, KIND_TOOL, facts->call->tool, (Text){0}, &failure);
    count_occurrence(counter, KIND_RECURRING, facts->call->tool, facts->error_type, &failure);
    count_contexts(detector, facts, &failure);
    if (!facts->strict)
        learn_failure(counter, facts, &failure);
}

/* What a call shows by itself. */
static void count_alone(Detector *detector, Facts *facts, gint64 index)
{
    Counter *counter = &detector->counter;
    const Call *call = facts->call;
    if (call->success_only)
        count_total(counter, TOTAL_SUCCESS_ONLY);
    if (counter->settings->window && call->time == TIME_NONE)
        count_total(counter, TOTAL_UNTIMED);
    if (facts->outcome == OUTCOME_UNKNOWN) {
        count_total(counter, TOTAL_UNKNOWN);
    } else if (facts->outcome == OUTCOME_DECLINED) {
        Occurrence declined = occurrence_of(facts, index);
        count_occurrence(counter, KIND_DECLINED, call->tool, facts->error_type, &declined);
    } else {
        count_call(counter, KIND_TOOL, call->tool, (Text){0}, call->time);
        if (facts->outcome == OUTCOME_FAILURE)
            count_failure(detector, facts, index);
        else if (!facts->strict)
            count_contexts(detector, facts, NULL);
    }
}

/* Checkpoints are no place for a secret or a large text, even for the moment that a half waits. */
static void keep_half(Detector *detector, Facts *facts, gint64 index)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    Call half = facts_safe_call(facts, strings);
    half.index = index;
    halves_put(&detector->counter.session->halves, &half);
}

static void observe_outcome(Detector *detector, const Call *call)
{
    Counter *counter = &detector->counter;
    Session *session = counter->session;
    bool first = session->sequences.len == 0;
    counter->indexed = call->index != CALL_NO_INDEX;
    Sequence *sequence = session_sequence(session, call->agent, counter->indexed);
    if ((counter->indexed && window_has_index(session, sequence, call->index)) ||
        (call->id.len && !keyed_mark(&session->marks, text_hash(call->id, 0))))
        return;
    if (first)
        count_total(counter, TOTAL_SESSIONS);
    gint64 index = counter->indexed ? call->index : sequence->top + 1;
    Facts facts;
    enrich(detector->enricher, call, &facts);
    count_alone(detector, &facts, index);
    window_observe(counter, sequence, &facts, index);
    if (call->part == CALL_END)
        keep_half(detector, &facts, index);
}

/* The outcome was counted when it came. This adds what only the parameters show. */
static void observe_late_start(Detector *detector, const Call *whole)
{
    Counter *counter = &detector->counter;
    Facts facts;
    enrich(detector->enricher, whole, &facts);
    counter->indexed = false;
    if (facts.outcome == OUTCOME_FAILURE) {
        Occurrence failure = occurrence_of(&facts, whole->index);
        count_example(counter, KIND_RECURRING, whole->tool, facts.error_type, &failure);
        count_contexts(detector, &facts, &failure);
    } else if (facts.outcome == OUTCOME_SUCCESS && !facts.strict) {
        count_contexts(detector, &facts, NULL);
    }
    window_amend(counter, session_sequence(counter->session, whole->agent, false), &facts,
                 whole->index);
}

static void observe_half(Detector *detector, const Call *call)
{
    Session *session = detector->counter.session;
    Call whole;
    bool joined = halves_join(&session->halves, call, &whole, detector->half);
    if (call->part == CALL_END) {
        observe_outcome(detector, joined ? &whole : call);
    } else if (joined) {
        observe_late_start(detector, &whole);
    } else if (!keyed_has(&session->marks, text_hash(call->id, 0))) {
        Facts facts;
        enrich(detector->enricher, call, &facts);
        keep_half(detector, &facts, CALL_NO_INDEX);
    }
}

void detector_observe(Detector *detector, Sessions *sessions, const Call *call, gint64 sent_at)
{
    Counter *counter = &detector->counter;
    counter->session = sessions_touch(sessions, call->session, sent_at);
    counter->session_id = call->session;
    counter->agent = call->agent;
    if (call->part == CALL_WHOLE) {
        halves_drop_start(&counter->session->halves, call);
        observe_outcome(detector, call);
    } else {
        observe_half(detector, call);
    }
    count_flush(counter);
}
