#include "repair/bank_secrets.h"

/* A secret after the right words, and nothing by itself. */
#define SAMPLE "x7Kq2mZp9w"

/* These keep the work linear in the size of an entry. */
#define MOST_LEADS 16
#define MOST_WORDS 12

/* A lead is a text that makes a secret of what follows it, such as "DB_PASSWORD: ". A set of leads
 * is the keys of an object. */
typedef struct {
    Scrubber *scrubber;
    json_t *leads; /* by hole: those that stand before it */
    json_t *names; /* by hole: those that its values make, as a name of something else */
} Screen;

static bool holds_secret(Scrubber *scrubber, const char *text)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    return !text_equal(scrub(scrubber, text_of(text), scratch), text_of(text));
}

/* Quotes and line breaks are escaped in JSON, which can hide a secret inside a string. */
static bool a_string_holds_secret(Scrubber *scrubber, json_t *value)
{
    bool found = json_is_string(value) && holds_secret(scrubber, json_string_value(value));
    for (size_t i = 0; !found && i < json_array_size(value); i++)
        found = a_string_holds_secret(scrubber, json_array_get(value, i));
    for (void *at = json_object_iter(value); !found && at; at = json_object_iter_next(value, at))
        found = a_string_holds_secret(scrubber, json_object_iter_value(at));
    return found;
}

/* The value is left unquoted, so that the scrubber tells a plain word, such as a secret's name,
 * from a key. Its spaces are filled, or a passphrase would pass for prose. */
static bool is_secret_after(Scrubber *scrubber, const char *lead, const char *value)
{
    g_autofree char *text = g_strconcat(lead, value, NULL);
    g_strdelimit(text + strlen(lead), " ", '_');
    return holds_secret(scrubber, text);
}

static void add_lead(Screen *screen, json_t *leads, const char *words, const char *separator)
{
    g_autofree char *lead = words ? g_strconcat(words, separator, NULL) : NULL;
    if (lead && json_object_size(leads) < MOST_LEADS &&
        is_secret_after(screen->scrubber, lead, SAMPLE))
        json_object_set_new(leads, lead, json_true());
}

static void add_leads(json_t *leads, json_t *more)
{
    if (json_object_size(leads) < MOST_LEADS)
        json_object_update(leads, more);
}

/* In {"name": "DB_PASSWORD", "value": ...} the members beside the value say what it is. */
static void add_names(Screen *screen, json_t *leads, json_t *object)
{
    const char *key;
    json_t *member;
    json_object_foreach(object, key, member)
    {
        const char *hole = json_string_at(member, "$hole");
        add_lead(screen, leads, json_string_value(member), ": ");
        if (hole && !g_str_equal(key, "value"))
            add_leads(leads, json_object_get(screen->names, hole));
    }
}

/* The strings before an item of a list, as a command line. A variable's name is no option. */
static void add_command(Screen *screen, json_t *leads, const json_t *list, size_t index)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = index - MIN(index, MOST_WORDS); i < index; i++) {
        const char *word = json_string_value(json_array_get(list, i));
        g_string_append_printf(line, "%s ", word && *word != '$' ? word : "$WORD");
    }
    add_lead(screen, leads, line->str, "");
}

/* `outer` holds the leads of the node's place. Lists and "value" members hand theirs on. */
static void find_leads(Screen *screen, json_t *node, json_t *outer)
{
    const char *key = json_string_at(node, "$hole");
    if (key) {
        add_leads(json_object_get(screen->leads, key), outer);
        return;
    }
    for (size_t i = 0; i < json_array_size(node); i++) {
        g_autoptr(json_t) leads = json_copy(outer);
        if (json_string_at(json_array_get(node, i), "$hole"))
            add_command(screen, leads, node, i);
        find_leads(screen, json_array_get(node, i), leads);
    }
    json_t *member;
    json_object_foreach(node, key, member)
    {
        g_autoptr(json_t) leads = json_object();
        add_lead(screen, leads, key, ": ");
        if (g_str_equal(key, "value")) {
            add_leads(leads, outer);
            add_names(screen, leads, node);
        }
        find_leads(screen, member, leads);
    }
}

/* `value` may be a list of values. An object has names of its own, and is judged by those. */
static bool fills_with_secret(Screen *screen, const char *hole, const json_t *value)
{
    json_t *leads = json_is_string(value) ? json_object_get(screen->leads, hole) : NULL;
    bool found = false;
    for (void *at = json_object_iter(leads); !found && at; at = json_object_iter_next(leads, at))
        found =
            is_secret_after(screen->scrubber, json_object_iter_key(at), json_string_value(value));
    for (size_t i = 0; !found && i < json_array_size(value); i++)
        found = fills_with_secret(screen, hole, json_array_get(value, i));
    return found;
}

static bool holes_hold_secret(Screen *screen, json_t *by_hole)
{
    for (void *at = json_object_iter(by_hole); at; at = json_object_iter_next(by_hole, at))
        if (fills_with_secret(screen, json_object_iter_key(at), json_object_iter_value(at)))
            return true;
    return false;
}

static bool constraints_hold_secret(Screen *screen, const json_t *constraints)
{
    for (size_t i = 0; i < json_array_size(constraints); i++) {
        for (size_t k = 0; k < constraint_size(json_array_get(constraints, i)); k++) {
            const json_t *value;
            const char *hole = constraint_part(json_array_get(constraints, i), k, &value);
            if (fills_with_secret(screen, hole, value))
                return true;
        }
    }
    return false;
}

static bool member_holds_secret(Screen *screen, const char *name, json_t *value)
{
    g_autofree char *line = bank_json_line(value);
    if (a_string_holds_secret(screen->scrubber, value) || holds_secret(screen->scrubber, line))
        return true;
    if (g_str_equal(name, "hole_space") || g_str_equal(name, "successful_assignment"))
        return holes_hold_secret(screen, value);
    return g_str_equal(name, "learned_constraints") && constraints_hold_secret(screen, value);
}

bool entry_check_secrets(Scrubber *scrubber, json_t *entry, GError **error)
{
    g_autoptr(json_t) leads = json_object();
    g_autoptr(json_t) names = json_object();
    g_autoptr(json_t) none = json_object();
    Screen screen = {scrubber, leads, names};
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(entry, "hole_space"), name, value)
    {
        json_object_set_new(leads, name, json_object());
        json_object_set_new(names, name, json_object());
        add_lead(&screen, json_object_get(leads, name), name, ": ");
        for (size_t i = 0; i < json_array_size(value); i++)
            add_lead(&screen, json_object_get(names, name),
                     json_string_value(json_array_get(value, i)), ": ");
    }
    find_leads(&screen, json_object_get(entry, "template"), none);
    json_object_foreach(entry, name, value)
    {
        if (member_holds_secret(&screen, name, value))
            return fail(error, ERROR_INPUT,
                        "its %s holds what looks like a secret; refer to the secret by name", name);
    }
    return true;
}
