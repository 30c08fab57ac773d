#include "detect/learn_fix.h"

#include "detect/learn.h"
#include "detect/learn_step.h"

#define MAX_CLAUSES 3

/* How much a step says about the failure. A fix has only its steps of the highest bearing. */
typedef enum {
    BEARING_NONE,
    BEARING_LOOK,       /* looked about */
    BEARING_SAME_FILE,  /* searched or rewrote the file that failed */
    BEARING_PARAMETERS, /* the retry itself differed */
    BEARING_CURE,
} Bearing;

typedef struct {
    Bearing bearing;
    const char *words;
    Text quoted; /* optional; follows the words */
} Clause;

typedef struct {
    Clause clauses[LEARN_REACH];
    size_t count;
    Bearing bearing;
    bool acted; /* some step changed something, or may have */
} Fix;

static bool is_among(Text category, const char *const *names)
{
    while (*names && !text_equal(category, text_of(*names)))
        names++;
    return *names != NULL;
}

/* Agents stash and commit as they go, which cures no fault in the code. */
static bool is_bookkeeping(const Step *failure, const Step *step)
{
    static const char *const faults_in_code[] = {"compile", "lint", "runtime", "syntax",
                                                 "test",    "type", NULL};
    return text_has_prefix(step->shape, TEXT("git ")) &&
           is_among(failure->category, faults_in_code);
}

/* The failed command in another spelling, or without its last flags, is a retry and not a cure. */
static bool is_respelled(const Step *failure, const Step *step)
{
    if (!text_has_prefix(failure->shape, step->shape))
        return false;
    Text more = text_from(failure->shape, step->shape.len);
    return !more.len || text_has_prefix(more, TEXT(" -"));
}

static Clause clause_after_command(const Step *failure, const Step *step)
{
    if (step->effect == EFFECT_EDIT && step->kind == STEP_EDIT && step->shape.len)
        return (Clause){BEARING_CURE, "edit ", step->shape};
    if (step->effect == EFFECT_EDIT)
        return (Clause){BEARING_CURE, FIX_EDIT_CODE};
    if (step->effect >= EFFECT_REMEDY && !is_respelled(failure, step) &&
        !is_bookkeeping(failure, step))
        return (Clause){BEARING_CURE, "run ", step->shape};
    return (Clause){BEARING_NONE};
}

/* An edit that does not apply is cured by knowing the file, whatever else was run meanwhile. A file
 * that is missing or too large stays so, and input stays wrong, however much one looks. */
static Clause clause_after_file(const Step *failure, const Step *step, bool same_file)
{
    if (same_file && step->kind == STEP_EDIT)
        return (Clause){BEARING_SAME_FILE, "write the file"};
    if (step->effect >= EFFECT_REMEDY && !text_equal(failure->category, TEXT("edit")))
        return (Clause){BEARING_CURE, "run ", step->shape};
    if (is_among(failure->category, (const char *[]){"file", "tool", NULL}))
        return (Clause){BEARING_NONE};
    if (same_file && step->kind == STEP_READ)
        return (Clause){BEARING_CURE, "read the same file"};
    if (same_file && step->kind == STEP_SEARCH)
        return (Clause){BEARING_SAME_FILE, "search the same file"};
    if (!text_equal(failure->category, TEXT("edit")))
        return (Clause){BEARING_NONE};
    if (step->effect == EFFECT_LOOK && step->kind == STEP_SHELL)
        return (Clause){BEARING_LOOK, "look with ", step->shape};
    if (step->kind == STEP_SEARCH || step->kind == STEP_LIST)
        return (Clause){BEARING_LOOK, "search the project"};
    return (Clause){BEARING_NONE};
}

/* Of the ways to merely look, the last is the one that served. */
static void fix_add(Fix *fix, Clause clause)
{
    if (clause.bearing < MAX(fix->bearing, BEARING_LOOK))
        return;
    if (clause.bearing > fix->bearing || clause.bearing == BEARING_LOOK)
        fix->count = 0;
    fix->bearing = clause.bearing;
    for (size_t i = 0; i < fix->count; i++)
        if (g_str_equal(fix->clauses[i].words, clause.words) &&
            text_equal(fix->clauses[i].quoted, clause.quoted))
            return;
    fix->clauses[fix->count++] = clause;
}

/* False if a step did harm, came without the parameters that would show it, or is a cure that
 * cannot be worded. Leaving out only that step would give its credit to the others. */
static bool take_steps(Fix *fix, const Step *failure, const Slot *const *calls, size_t count)
{
    for (size_t i = 1; i + 1 < count; i++) {
        Step step = step_decode(slot_body(calls[i]).note);
        if (calls[i]->outcome == OUTCOME_DECLINED)
            continue;
        if (step.effect == EFFECT_HARM || calls[i]->flags & SLOT_PARTIAL)
            return false;
        fix->acted |= step.effect >= EFFECT_UNKNOWN;
        if (calls[i]->outcome != OUTCOME_SUCCESS)
            continue;
        bool same_file = calls[i]->target == calls[0]->target;
        Clause clause = failure->kind == STEP_SHELL ? clause_after_command(failure, &step)
                                                    : clause_after_file(failure, &step, same_file);
        if (step.effect == EFFECT_UNSURE && clause.bearing == BEARING_CURE)
            return false;
        fix_add(fix, clause);
    }
    return true;
}

static void append_clause(GString *out, size_t start, const Clause *clause)
{
    bool first = out->len == start;
    g_string_append(out, first ? "" : ", then ");
    g_string_append_c(out,
                      first ? g_ascii_toupper(*clause->words) : g_ascii_tolower(*clause->words));
    g_string_append(out, clause->words + 1);
    if (clause->quoted.len) {
        text_append(g_string_append_c(out, '`'), clause->quoted);
        g_string_append_c(out, '`');
    }
}

static void append_parameters(GString *out, size_t start, guint added)
{
    size_t written = 0;
    for (size_t i = 0; i < STEP_PARAMETERS; i++) {
        if (!(added >> i & 1))
            continue;
        if (written++)
            g_string_append_printf(out, " and `%s`", step_parameters[i].data);
        else
            append_clause(out, start, &(Clause){.words = "retry with ", step_parameters[i]});
    }
}

/* Elsewhere, a bare retry that works shows only that something unseen was done. */
static bool may_pass_by_itself(Text category)
{
    return is_among(category, (const char *[]){"network", "resource", "timeout", NULL});
}

void fix_describe(const Slot *const *calls, size_t count, GString *out)
{
    Step failure = step_decode(slot_body(calls[0]).note);
    Step retry = step_decode(slot_body(calls[count - 1]).note);
    guint added = retry.parameters & ~failure.parameters;
    Fix fix = {0};
    if (failure.mute || retry.effect == EFFECT_HARM || added & STEP_LEAVES_SANDBOX ||
        !take_steps(&fix, &failure, calls, count))
        return;
    /* A command's parameters only give it time. Input that a tool refused is cured by putting it
     * right, whatever else the retry has. */
    if (failure.kind == STEP_SHELL ? !text_equal(failure.category, TEXT("timeout"))
                                   : text_equal(failure.category, TEXT("tool")))
        added = 0;
    if (fix.count > MAX_CLAUSES)
        return;
    size_t start = out->len;
    for (size_t i = 0; i < fix.count && (!added || fix.bearing > BEARING_PARAMETERS); i++)
        append_clause(out, start, &fix.clauses[i]);
    append_parameters(out, start, added);
    if (out->len == start && !fix.acted && may_pass_by_itself(failure.category))
        g_string_append(out, "Try the same call again");
}
