#include "cli/input.h"

#include "cli/progress.h"
#include "event/files.h"
#include "event/joiner.h"

#define BYTES_PER_THREAD ((guint64)2 << 20)
#define PACKING_RATIO 8
#define MAX_REPORTS 100
#define MAX_REPEATS 10 /* of one reason in one file, which is then likely in another format */

struct Input {
    GArray *files;
    guint64 bytes, work;
    Progress progress;
    guint64 skipped, reports, notes;
    guint64 last_problem, repeats;
};

Input *input_open(const Args *args, GError **error)
{
    if (!args_operands(args)[0]) {
        error_set(error, ERROR_USAGE, "name a file, a folder such as ~/.claude/projects, or -");
        return NULL;
    }
    GArray *files = files_list(args_operands(args), error);
    if (!files)
        return NULL;
    Input *input = g_new0(Input, 1);
    input->files = files;
    for (guint i = 0; i < files->len; i++) {
        const InputFile *file = &g_array_index(files, InputFile, i);
        input->bytes += file->size;
        input->work += file->size * (files_unpacker(file->path) ? PACKING_RATIO : 1);
        if (g_str_equal(file->path, "-"))
            input->work += SCAN_MAX_LANES * BYTES_PER_THREAD;
    }
    return input;
}

void input_free(Input *input)
{
    g_array_unref(input->files);
    g_free(input);
}

guint input_threads(const Input *input, guint most)
{
    return (guint)CLAMP(input->work / BYTES_PER_THREAD, 1, MIN(most, SCAN_MAX_LANES));
}

static void on_problem(void *data, const Origin *origin, const char *reason, bool skipped)
{
    Input *input = data;
    guint64 problem = text_hash(text_of(reason), text_hash(text_of(origin->path), 0));
    input->repeats = problem == input->last_problem ? input->repeats + 1 : 1;
    input->last_problem = problem;
    input->skipped += skipped;
    if (skipped ? input->repeats > MAX_REPEATS || ++input->reports > MAX_REPORTS
                : ++input->notes > MAX_REPORTS / 10)
        return;
    progress_erase(&input->progress);
    g_warning("%s:%" G_GUINT64_FORMAT ": %s%s", origin->path, origin->line, reason,
              input->repeats == MAX_REPEATS ? "; more like it in this file are only counted" : "");
}

static void on_progress(void *data, guint64 bytes_done)
{
    Input *input = data;
    progress_show(&input->progress, "Reading", bytes_done, input->bytes);
}

ExitStatus input_read(Input *input, guint threads, const Lanes *lanes)
{
    scan_files(&(Scan){threads, *lanes, on_problem, on_progress, input}, input->files);
    progress_erase(&input->progress);
    if (input->notes > MAX_REPORTS / 10)
        g_warning("%" G_GUINT64_FORMAT " more such notes are not shown",
                  input->notes - MAX_REPORTS / 10);
    if (input->skipped)
        g_warning("skipped %" G_GUINT64_FORMAT " unreadable record%s; the rest was read",
                  input->skipped, input->skipped == 1 ? "" : "s");
    return input->skipped ? EXIT_SKIPPED : EXIT_OK;
}

typedef struct {
    Joiner *joiner;
    CallHandler handler;
    void *data;
    Origin origin;
    bool going;
} Joining;

static void on_joined(void *data, const Call *call, gint64 started_at G_GNUC_UNUSED)
{
    Joining *joining = data;
    joining->going = joining->going && joining->handler(joining->data, 0, call, &joining->origin);
}

static bool on_half(void *data, guint lane G_GNUC_UNUSED, const Call *call, const Origin *origin)
{
    Joining *joining = data;
    joining->origin = *origin;
    joiner_add(joining->joiner, call);
    return joining->going;
}

ExitStatus input_read_whole(Input *input, CallHandler handler, void *data)
{
    Joining joining = {.handler = handler, .data = data, .going = true};
    g_autoptr(Joiner) joiner = joining.joiner = joiner_new(on_joined, &joining);
    ExitStatus status = input_read(input, input_threads(input, MIN(g_get_num_processors(), 2)),
                                   &(Lanes){1, on_half, NULL, &joining});
    joiner_flush(joiner);
    return status;
}
