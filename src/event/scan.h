/* Reads files into calls, on as many threads as help, with the same outcome for any number.
 *
 * Each thread takes the next batch and parses it. Batches then pass in order through one stage that
 * puts transcripts together, and through each lane. A session always goes to the same lane. */
#pragma once

#include "event/call.h"

#define SCAN_MAX_LANES 64
#define SCAN_MAX_HINTED 32

typedef struct {
    const char *path;
    guint64 line; /* from 1; in an Avro container, the record */
    bool transcript;
} Origin;

/* False stops the scan. */
typedef bool (*CallHandler)(void *data, guint lane, const Call *call, const Origin *origin);

/* Where the calls go. No two threads are in one lane at once. */
typedef struct {
    guint count;
    CallHandler on_call;
    /* Unless it is NULL, it is shown the next few calls before on_call gets them one by one. */
    void (*on_soon)(void *data, guint lane, const Call *const *calls, size_t count);
    void *data;
} Lanes;

/* No two threads are in on_problem and on_progress at once. */
typedef struct {
    guint threads;
    Lanes lanes;
    void (*on_problem)(void *data, const Origin *origin, const char *reason, bool skipped);
    void (*on_progress)(void *data, guint64 bytes_done);
    void *data;
} Scan;

/* `files` is from files_list. */
void scan_files(const Scan *scan, const GArray *files);
