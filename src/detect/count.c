#include "detect/count.h"

Entry *count_entry(Counter *counter, Kind kind, Text tool, Text detail, gint64 time)
{
    gint64 span = kinds[kind].all_time ? 0 : counter->settings->window;
    if (span && time == TIME_NONE)
        return NULL;
    return tally_entry(counter->tally, kind, span ? timestamp_floor(time, span) : ALL_TIME, tool,
                       detail);
}

void count_call(Counter *counter, Kind kind, Text tool, Text detail, gint64 time)
{
    Entry *entry = count_entry(counter, kind, tool, detail, time);
    if (entry)
        entry->calls++;
}

static void add_example(Counter *counter, Evidence *evidence, const Occurrence *occurrence)
{
    Example example = {counter->session_id, counter->agent,
                       (guint64)occurrence->index | (guint64)!counter->indexed << 63,
                       occurrence->target, occurrence->message};
    evidence_add_example(evidence, &example);
    smallest_add(&evidence->files, TALLY_MAX_FILES, occurrence->file);
}

void count_example(Counter *counter, Kind kind, Text tool, Text detail,
                   const Occurrence *occurrence)
{
    Entry *entry = count_entry(counter, kind, tool, detail, occurrence->time);
    if (entry)
        add_example(counter, entry_evidence(entry), occurrence);
}

void count_flush(Counter *counter)
{
    const WaitingSum *end = counter->waiting + counter->waiting_len;
    for (const WaitingSum *at = counter->waiting; at < end; at++)
        keyed_prefetch_record(&at->evidence->cells, sizeof(Cell), at->amounts.key);
    for (const WaitingSum *at = counter->waiting; at < end; at++) {
        bool new_session = keyed_mark(&counter->session->marks, at->entry_key);
        at->evidence->sessions += new_session;
        if (new_session && at->pattern)
            smallest_add(&at->evidence->session_ids, counter->tally->max_evidence,
                         counter->session_id);
    }
    for (const WaitingSum *at = counter->waiting; at < end; at++)
        evidence_add_cell(at->evidence, &at->amounts);
    counter->waiting_len = 0;
}

static void add_sum(Counter *counter, const Entry *entry, const Occurrence *occurrence)
{
    keyed_prefetch(&counter->session->marks, entry->key);
    Evidence *evidence = entry->evidence;
    WaitingSum *sum = &counter->waiting[counter->waiting_len++];
    *sum = (WaitingSum){evidence, entry->key, kinds[entry->kind].family != NULL,
                        tally_cell(counter->tally, occurrence->project, occurrence->time)};
    sum->amounts.occurrences = 1;
    sum->amounts.time_lost_ms = occurrence->duration_ms;
    keyed_prefetch(&evidence->cells, sum->amounts.key);
    smallest_prefetch(&evidence->session_ids);
    if (counter->waiting_len == COUNT_MAX_WAITING)
        count_flush(counter);
}

Evidence *count_occurrence(Counter *counter, Kind kind, Text tool, Text detail,
                           const Occurrence *occurrence)
{
    Entry *entry = count_entry(counter, kind, tool, detail, occurrence->time);
    if (!entry)
        return NULL;
    Evidence *evidence = entry_evidence(entry);
    add_sum(counter, entry, occurrence);
    if (!kinds[kind].family)
        return evidence;
    counter->news = true;
    add_example(counter, evidence, occurrence);
    char digits[16];
    if (occurrence->fingerprint)
        evidence_add_label(counter->tally, evidence, text_of_id(occurrence->fingerprint, digits),
                           1);
    return evidence;
}
