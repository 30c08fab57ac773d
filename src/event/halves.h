/* The halves of calls that wait for their other half, for producers that send a call's parameters
 * and its outcome as two records. A zeroed Halves is empty. */
#pragma once

#include "base/bytes.h"
#include "event/call.h"

typedef struct {
    GString *bytes; /* the encoded halves, oldest first, which is also their stored form */
} Halves;

/* Keeps a half. Past 256 of them the oldest goes. */
void halves_put(Halves *halves, const Call *half);

/* If the other half of `call` is kept, takes it out and makes `whole` of the two. `whole` borrows
 * from `call` and `scratch`, and has the index and time of the half with the outcome. */
bool halves_join(Halves *halves, const Call *call, Call *whole, GString *scratch);

/* For an outcome that came with its parameters, and so needs no start. */
void halves_drop_start(Halves *halves, const Call *whole);

void halves_clear(Halves *halves);
