#include "cli/findings.h"
#include "cli/input.h"
#include "cli/rules.h"
#include "detect/detector.h"

typedef struct {
    Detector *detector;
    Sessions *sessions;
} Lane;

static bool on_call(void *data, guint lane, const Call *call, const Origin *origin G_GNUC_UNUSED)
{
    Lane *lanes = data;
    detector_observe(lanes[lane].detector, lanes[lane].sessions, call, TIME_NONE);
    return true;
}

static void on_soon(void *data, guint lane, const Call *const *calls, size_t count)
{
    Sessions *sessions = ((Lane *)data)[lane].sessions;
    guint64 keys[SCAN_MAX_HINTED];
    for (size_t i = 0; i < count; i++)
        keys[i] = sessions_expect(sessions, calls[i]->session);
    for (size_t i = 0; i < count; i++)
        sessions_expect_soon(sessions, keys[i]);
    for (size_t i = 0; i < count; i++)
        sessions_expect_call(sessions, keys[i], calls[i]);
}

static Tally *merge_lanes(Lane *lanes, guint count, GError **error)
{
    g_autoptr(Tally) merged = detector_take_tally(lanes[0].detector);
    g_autoptr(GString) encoded = g_string_new(NULL);
    for (guint i = 1; i < count; i++) {
        g_autoptr(Tally) tally = detector_take_tally(lanes[i].detector);
        tally_encode(tally, &(guint32){0}, G_MAXSIZE, g_string_truncate(encoded, 0));
        if (!tally_merge(merged, text_of_string(encoded), error))
            return NULL;
    }
    return g_steal_pointer(&merged);
}

static Tally *count(Input *input, guint threads, const Settings *settings, ExitStatus *status,
                    GError **error)
{
    Lane lanes[SCAN_MAX_LANES];
    guint made = 0;
    for (; made < threads && (lanes[made].detector = detector_new(settings, error)); made++)
        lanes[made].sessions = sessions_new(settings->session_ttl);
    Tally *tally = NULL;
    if (made && made == threads) {
        *status = input_read(input, threads, &(Lanes){threads, on_call, on_soon, lanes});
        tally = merge_lanes(lanes, threads, error);
    }
    for (guint i = 0; i < made; i++) {
        detector_free(lanes[i].detector);
        sessions_free(lanes[i].sessions);
    }
    return tally;
}

static ExitStatus run(const Args *args, GError **error)
{
    g_autoptr(Settings) settings = settings_new();
    gint64 threads = g_get_num_processors();
    View view;
    if (!rules_apply(args, settings, error) || !findings_view(args, &view, error) ||
        !args_int(args, "threads", 1, SCAN_MAX_LANES, &threads, error))
        return EXIT_FAILED;
    g_autoptr(Input) input = input_open(args, error);
    if (!input)
        return EXIT_FAILED;
    if (!args_given(args, "threads"))
        threads = input_threads(input, (guint)threads);
    ExitStatus status = EXIT_FAILED;
    g_autoptr(Tally) tally = count(input, (guint)threads, settings, &status, error);
    return tally && findings_print(args, tally, settings, &view, error) ? status : EXIT_FAILED;
}

static const Option options[] = {
    {"threads", "N", "Use this many threads; large input gets one for each core",
     .env = "FAULTLINE_THREADS"},
    {0},
};

const Command command_analyze = {
    .name = "analyze",
    .operands = "PATH...",
    .summary = "Find what keeps failing in transcripts or event files",
    .details = "A PATH is a file, a folder or - for standard input. No service is needed.\n"
               "The exit status is 3 if some input could not be read; the rest still counts.",
    .examples = "faultline analyze ~/.claude/projects\n"
                "faultline analyze ~/.claude/projects --since 7d --project shop\n"
                "faultline analyze events.jsonl.xz --json --window 1d",
    .options = {findings_options, call_options, ranking_options, options},
    .run = run,
};
