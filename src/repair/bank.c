#include "repair/bank_home.h"
#include "repair/bank_secrets.h"

void bank_close(Bank *bank)
{
    bank->close(bank);
    g_free(bank);
}

/* Appends to `out`. `key` may be NULL, as for a home's read. */
static bool read_visible(Bank *bank, const char *key, const char *viewer, json_t *out,
                         size_t *withheld, GError **error)
{
    g_autoptr(json_t) entries = bank->read(bank, key, viewer ? viewer : "", withheld, error);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        if (!entry_owner(entry) || g_strcmp0(entry_owner(entry), viewer) == 0)
            json_array_append(out, entry);
        else
            ++*withheld;
    }
    return entries != NULL;
}

/* A project's own copy of a fix hides the shared one. */
json_t *bank_lookup(Bank *bank, const json_t *signature, const char *project, GError **error)
{
    if (!signature_check(signature, error))
        return NULL;
    g_autofree char *own = signature_key(signature, project);
    g_autofree char *shared = signature_key(signature, NULL);
    g_autoptr(json_t) matches = json_array();
    size_t withheld = 0;
    if (!read_visible(bank, own, project, matches, &withheld, error) ||
        !read_visible(bank, shared, project, matches, &withheld, error))
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *found = json_array();
    for (size_t i = 0; i < json_array_size(matches); i++) {
        json_t *entry = json_array_get(matches, i);
        if (g_hash_table_add(seen, bank_json_digest(json_object_get(entry, "template"))))
            entries_insert_by_promise(found, entry);
    }
    return found;
}

/* What a project that does not share brings becomes its own, so that it adds to no shared entry. */
static json_t *merge_from(Bank *bank, json_t *entries, MergeMode mode, const char *project,
                          GError **error)
{
    g_autoptr(json_t) private_projects = bank->private_projects(bank, error);
    if (!private_projects)
        return NULL;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        if (json_object_get(private_projects, project) && !entry_owner(entry))
            json_object_set_new(json_object_get(entry, "signature"), "project",
                                json_string(project));
    }
    return bank->merge(bank, entries, mode, project, error);
}

json_t *bank_add(Bank *bank, const json_t *entry, const EntryUse *use, GError **error)
{
    if (!entry_check(entry, error))
        return NULL;
    g_autoptr(json_t) news =
        json_pack("{s{} s[] sn}", "hole_space", "learned_constraints", "successful_assignment");
    json_object_update_new(news, json_deep_copy(entry));
    if (!use->worked)
        json_object_set_new(news, "successful_assignment", json_null());
    entry_set_use(news, use);
    g_autoptr(Scrubber) scrubber = scrubber_new();
    if (!entry_check_secrets(scrubber, news, error))
        return NULL;
    g_autoptr(json_t) entries = json_pack("[O]", news);
    g_autoptr(json_t) merged = merge_from(bank, entries, MERGE_USE, use->project, error);
    return json_incref(json_array_get(merged, 0));
}

bool bank_import(Bank *bank, const json_t *document, const char *project, GError **error)
{
    g_autoptr(json_t) entries = json_deep_copy(entries_of_document(document, error));
    if (!entries)
        return false;
    g_autoptr(Scrubber) scrubber = scrubber_new();
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (!entry_check_secrets(scrubber, json_array_get(entries, i), error)) {
            g_prefix_error(error, "entry %zu: ", i + 1);
            return false;
        }
    }
    g_autoptr(json_t) merged = merge_from(bank, entries, MERGE_COPY, project, error);
    return merged != NULL;
}

json_t *bank_export(Bank *bank, const char *project, bool everything, size_t *withheld,
                    GError **error)
{
    *withheld = 0;
    g_autoptr(json_t) entries =
        everything ? bank->read(bank, NULL, NULL, withheld, error) : json_array();
    bool ok =
        everything ? entries != NULL : read_visible(bank, NULL, project, entries, withheld, error);
    return ok ? entries_to_document(entries) : NULL;
}
