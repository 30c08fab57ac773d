-- The tiers of a lookup. docs/lookup.md explains the scores.
--
-- The functions fix their plans, because planning one takes longer than running it.

-- Both extensions are optional, and are looked for when they are needed. They go into public where
-- the role may, so that dropping one faultline schema does not take them from another.
DO $$
DECLARE
    extension text;
    home text;
BEGIN
    FOREACH extension IN ARRAY ARRAY['pg_trgm', 'vector'] LOOP
        FOREACH home IN ARRAY ARRAY['public', current_schema()::text] LOOP
            BEGIN
                EXECUTE format('CREATE EXTENSION IF NOT EXISTS %I SCHEMA %I', extension, home);
            EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR undefined_file
                           OR invalid_schema_name OR unique_violation THEN
                NULL;
            END;
        END LOOP;
    END LOOP;
END $$;

-- The quoted schema of an extension, or NULL if this role cannot use it.
CREATE FUNCTION extension_schema(extension text) RETURNS text STABLE
RETURN (SELECT quote_ident(nspname) FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
        WHERE extname = extension AND has_schema_privilege(n.oid, 'USAGE'));

CREATE FUNCTION asked_tags(language text, tags text[]) RETURNS text[] IMMUTABLE
RETURN CASE WHEN language IS NULL THEN tags ELSE array_append(tags, 'lang:' || lower(language)) END;

CREATE FUNCTION context_overlap(known text[], asked text[]) RETURNS float8
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (
        SELECT coalesce(sum(weight * (tag = ANY (known))::integer) / sum(weight), 0.5)
        FROM (VALUES ('lang:', 0.4), ('cat:', 0.25), ('phase:', 0.15), ('os:', 0.1), ('runtime:', 0.1))
             AS fields (prefix, weight)
        JOIN unnest(asked) tag ON starts_with(tag, prefix)
        WHERE EXISTS (SELECT FROM unnest(known) other WHERE starts_with(other, prefix)));
END $$;

-- A success with no time counts as neither new nor old.
CREATE FUNCTION recency(age interval) RETURNS float8 IMMUTABLE
RETURN CASE WHEN age < '7 days' THEN 1 WHEN age < '30 days' THEN 0.8 WHEN age >= '90 days' THEN 0.2
            ELSE 0.5 END;

-- False for a signature that says only that something failed. Unrelated errors share such a one,
-- so what is known of it holds in its own project at best.
CREATE FUNCTION states_cause(signature text) RETURNS boolean IMMUTABLE
RETURN signature !~ '^(Exit code \S+ with no output|Output that states no cause)$'
   AND signature !~* ('^([[:punct:][:space:]…]|\m(an?|the|with|unknown|errors?|occurred|fail(ed|ure)?'
                      '|exit(ed)?|returned|code|status|command|process|script|make|elifecycle)\M)*$');

-- The tiers `exact` and `cross_project`: every fix that has worked for this error and is not
-- retired, best first. Those to show are `offered`.
CREATE FUNCTION lookup_patterns_scored(
    p_fingerprint text, p_project_id text, p_language text DEFAULT NULL, p_tags text[] DEFAULT '{}',
    p_at timestamptz DEFAULT now())
RETURNS TABLE (
    id uuid, fingerprint text, description text, context jsonb, tags text[], project_ids text[],
    success_count bigint, failure_count bigint, last_success_at timestamptz,
    universality_score float8, relevance_score float8, fix text, match_type text, offered boolean,
    threshold float8, success_rate float8, context_overlap float8, recency float8, source text,
    action jsonb, lifecycle text, confidence float8)
LANGUAGE plpgsql STABLE
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    viewer text := coalesce(p_project_id, '');
    asked text[] := asked_tags(p_language, p_tags);
BEGIN
    RETURN QUERY
    WITH fixes AS (
        SELECT * FROM fixes_of(p_fingerprint, viewer) WHERE successes > 0
    ), error AS MATERIALIZED (
        SELECT signature, tags, universality(sorted_set(
                   (SELECT array_joined(project_ids) FROM fixes)
                   || ARRAY(SELECT project FROM unnest(worked_in) project WHERE project = viewer
                            OR project NOT IN (SELECT project FROM private_projects)))) AS universality
        FROM known_errors e
        WHERE e.fingerprint = p_fingerprint AND EXISTS (SELECT FROM fixes)
              AND NOT EXISTS (SELECT FROM quarantined_errors q WHERE q.fingerprint = p_fingerprint)
    ), parts AS MATERIALIZED (
        SELECT fixes.*, signature, universality, known, viewer = ANY (project_ids) AS own,
               successes::float8 / (successes + failures) AS success_rate,
               context_overlap(known, asked) AS overlap, recency(p_at - last_success_at) AS recency
        FROM fixes, error, fix_tags(error.tags, languages) AS known
        WHERE lifecycle <> 'deprecated'
    ), scored AS (
        SELECT parts.*, CASE WHEN own THEN 0.70 ELSE 0.85 END::float8 AS threshold,
               round(CASE WHEN own THEN base + 0.15 ELSE base / 0.85 END::numeric, 4)::float8 AS score
        FROM parts, LATERAL (SELECT 0.35 * success_rate + 0.25 * overlap + 0.15 * universality
                                    + 0.10 * recency) AS weighted (base)
    )
    SELECT learning_id, p_fingerprint, signature, tags_as_context(sorted_set(known)),
           tags_as_shown(known), project_ids, successes, failures, last_success_at, universality, score,
           fix, CASE WHEN own THEN 'exact' ELSE 'cross_project' END,
           score >= threshold AND (own OR states_cause(signature))
           -- One lucky retry has a perfect rate, so a draft gives way to a proven fix in its tier.
           AND NOT (lifecycle = 'draft' AND bool_or(
               score >= threshold AND lifecycle <> 'draft') OVER (PARTITION BY own)),
           threshold, success_rate, overlap, recency, source, action, lifecycle, confidence
    FROM scored
    ORDER BY own DESC, score DESC, successes DESC, fix COLLATE "C";
END $$;

CREATE TYPE similar_error AS (fingerprint text, similarity float8);

-- By trigrams, among the neighbours of the sketch's keys. Nothing without pg_trgm.
CREATE FUNCTION errors_like_text(p_signature text, p_sketch bigint[], least_similarity float8)
RETURNS similar_error[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET enable_seqscan = off AS $$
DECLARE
    home text := extension_schema('pg_trgm');
    found similar_error[];
BEGIN
    IF home IS NOT NULL THEN
        EXECUTE format($sql$
            SELECT array_agg((fingerprint, similarity)::similar_error) FROM (
                SELECT fingerprint, %s.similarity(signature, $1) AS similarity
                FROM searchable_errors WHERE fingerprint = ANY (ARRAY(
                    SELECT near.fingerprint FROM unnest($2) probe, LATERAL (
                        (SELECT fingerprint FROM searchable_keys WHERE key >= probe ORDER BY key LIMIT 16)
                        UNION ALL
                        (SELECT fingerprint FROM searchable_keys WHERE key < probe ORDER BY key DESC LIMIT 16)
                    ) AS near))
                ORDER BY 2 DESC, 1 LIMIT 40) AS best
            WHERE similarity >= $3$sql$, home)
        INTO found USING p_signature, p_sketch, least_similarity;
    END IF;
    RETURN found;
END $$;

-- The model that made the stored embeddings. It has one row at most.
CREATE TABLE embedding_model (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    name       text NOT NULL,
    dimensions integer NOT NULL
);

-- Whether embeddings of this model may be stored and searched. The first model is adopted. Another
-- is adopted only with `replace`, which drops the embeddings of the one before.
CREATE FUNCTION adopt_embedding_model(p_name text, p_dimensions integer, replace boolean)
RETURNS boolean LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF replace THEN
        DELETE FROM embedding_model WHERE (name, dimensions) <> (p_name, p_dimensions);
    END IF;
    IF NOT EXISTS (SELECT FROM embedding_model) THEN
        INSERT INTO embedding_model VALUES (true, p_name, p_dimensions) ON CONFLICT DO NOTHING;
        IF FOUND THEN
            DROP INDEX IF EXISTS searchable_errors_nearest;
            UPDATE searchable_errors SET embedding = NULL WHERE embedding IS NOT NULL;
            -- pgvector indexes no more dimensions than this, and scans longer vectors.
            IF p_dimensions <= 2000 THEN
                EXECUTE format('CREATE INDEX searchable_errors_nearest ON searchable_errors USING hnsw'
                               ' ((embedding::%1$s.vector(%2$s)) %1$s.vector_cosine_ops)'
                               ' WHERE cardinality(embedding) = %2$s',
                               extension_schema('vector'), p_dimensions);
            END IF;
        END IF;
    END IF;
    RETURN EXISTS (SELECT FROM embedding_model WHERE (name, dimensions) = (p_name, p_dimensions));
END $$;

CREATE FUNCTION errors_like_embedding(p_embedding real[], least_similarity float8)
RETURNS similar_error[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    home text := extension_schema('vector');
    found similar_error[];
BEGIN
    IF home IS NULL THEN
        RAISE 'searching by embedding needs pgvector; install it, and run CREATE EXTENSION vector';
    END IF;
    EXECUTE format($sql$
        SELECT array_agg((fingerprint, 1 - distance)::similar_error) FROM (
            SELECT fingerprint,
                   embedding::%1$s.vector(%2$s) OPERATOR(%1$s.<=>) $1::%1$s.vector(%2$s) AS distance
            FROM searchable_errors WHERE cardinality(embedding) = %2$s ORDER BY 2 LIMIT 40) AS best
        WHERE distance <= 1 - $2$sql$, home, cardinality(p_embedding))
    INTO found USING p_embedding, least_similarity;
    RETURN found;
END $$;

-- The tier `rag`: the proven fixes of similar errors, but for those of another language.
CREATE FUNCTION fixes_of_similar(errors similar_error[], viewer text, asked text[])
RETURNS TABLE (
    id uuid, fingerprint text, description text, fix text, action jsonb, source text, lifecycle text,
    confidence float8, similarity float8, context_overlap float8, score float8, success_count bigint,
    failure_count bigint, project_ids text[], last_success_at timestamptz)
LANGUAGE plpgsql STABLE
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    language text[] := ARRAY(SELECT tag FROM unnest(asked) tag WHERE starts_with(tag, 'lang:'));
BEGIN
    RETURN QUERY
    SELECT learning_id, near.fingerprint, signature, fix, action, source, lifecycle, confidence,
           similarity, overlap,
           round((0.7 * similarity + 0.2 * confidence + 0.1 * overlap)::numeric, 4)::float8,
           successes, failures, project_ids, last_success_at
    FROM (SELECT fingerprint, max(similarity) AS similarity FROM unnest(errors) GROUP BY 1) AS near,
         LATERAL (SELECT signature, tags FROM known_errors e
                  WHERE e.fingerprint = near.fingerprint OFFSET 0) AS error,
         fixes_of(near.fingerprint, coalesce(viewer, '')),
         fix_tags(error.tags, languages) AS known, context_overlap(known, asked) AS overlap
    WHERE lifecycle IN ('active', 'automated') AND successes > 0 AND context_overlap(known, language) > 0
          AND states_cause(signature)
          AND NOT EXISTS (SELECT FROM quarantined_errors q WHERE q.fingerprint = near.fingerprint);
END $$;

-- Whether a fix for the error `known` is particular to a name that `asked` lacks. The name is the one
-- word in which they differ, such as a module, unless `asked` has a part of that module. The fix is
-- particular if it has the name, or installs a package, which may go by another name than its module.
CREATE FUNCTION is_for_other_name(fix text, known text, asked text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    own text[] := ARRAY(SELECT unnest(string_to_array(known, ' '))
                        EXCEPT SELECT unnest(string_to_array(asked, ' ')));
    -- As a regular expression.
    name text := regexp_replace(btrim(own[1], '''"`:'), '[^[:alnum:]]', '\\\&', 'g');
BEGIN
    RETURN cardinality(own) = 1 AND name ~ '\w' AND asked !~ ('[ ''"`]' || name || '[./]')
       AND (fix ~* ('(?<!\w)' || name || '(?!\w)')
            OR fix ~* ('\m(install|p?npm i|(p?npm|yarn|bun|uv|poetry|cargo|bundle|apk) add|go get'
                       '|composer require)( +-[^re ]\S*)* +(?!(all|and|the|then|dependencies)\M)["'']?[\w@]'));
END $$;

-- A pgvector value may be passed as the embedding.
CREATE FUNCTION match_learnings_with_context(
    query_embedding real[], match_threshold float8, match_count integer, p_project_id text,
    p_language text DEFAULT NULL, p_tags text[] DEFAULT '{}')
RETURNS TABLE (
    id uuid, title text, description text, action jsonb, pattern_fingerprint text, lifecycle text,
    confidence float8, similarity float8, context_score float8, final_score float8)
STABLE BEGIN ATOMIC
    SELECT id, fix, description, action, fingerprint, lifecycle, confidence, similarity,
           context_overlap, score
    FROM fixes_of_similar(errors_like_embedding(query_embedding, match_threshold), p_project_id,
                          asked_tags(p_language, p_tags))
    ORDER BY score DESC, similarity DESC, id LIMIT match_count;
END;

-- The tier `causality`: recorded causes, each with its share of those recorded, and the errors that
-- came shortly before at least a quarter of this one's occurrences.
CREATE FUNCTION causes_of(p_fingerprint text, p_signature text, viewer text)
RETURNS TABLE (cause text, cause_fingerprint text, count bigint, total bigint, score float8)
LANGUAGE plpgsql STABLE
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
#variable_conflict use_column
DECLARE
    occurred bigint := (SELECT occurrences FROM learned_errors WHERE fingerprint = p_fingerprint);
    needed bigint := greatest(2, (occurred + 3) / 4);
BEGIN
    RETURN QUERY
    WITH seen AS (
        SELECT cause, preceded_by, sum(count)::bigint AS count FROM (
            SELECT cause, NULL AS preceded_by, project, count FROM recorded_causes
            WHERE fingerprint = p_fingerprint AND (project = viewer OR NOT private)
            UNION ALL
            SELECT NULL, preceded_by, project, count
            FROM learned_sequences s, unnest(projects, counts) AS share (project, count)
            WHERE fingerprint = p_fingerprint AND s.total >= needed
        ) AS evidence
        WHERE project = viewer
              OR project NOT IN (SELECT project FROM private_projects) AND states_cause(p_signature)
        GROUP BY cause, preceded_by
    ), causes AS (
        SELECT cause, NULL AS preceded_by, count, (sum(count) OVER ())::bigint AS total
        FROM seen WHERE cause IS NOT NULL
        UNION ALL
        SELECT earlier.signature, preceded_by, least(count, occurred), occurred
        FROM seen JOIN learned_errors earlier ON earlier.fingerprint = preceded_by
        WHERE count >= needed
    )
    SELECT cause, preceded_by COLLATE "default", count, total, round(count::numeric / total, 4)::float8
    FROM causes
    WHERE NOT EXISTS (SELECT FROM quarantined_errors WHERE fingerprint IN (p_fingerprint, preceded_by));
END $$;

CREATE FUNCTION json_time(at timestamptz) RETURNS text STABLE
RETURN to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"');

CREATE FUNCTION json_real(number float8) RETURNS float8 IMMUTABLE
RETURN round(number::numeric, 4);

CREATE FUNCTION in_words(number float8) RETURNS text IMMUTABLE
RETURN round(number::numeric, 2)::text;

-- Other projects are counted, not named.
CREATE FUNCTION projects_in_words(projects text[], viewer text) RETURNS text STABLE
RETURN CASE
    WHEN projects = ARRAY[viewer] THEN 'this project'
    WHEN viewer = ANY (projects) THEN format('%s projects, this one among them', cardinality(projects))
    WHEN cardinality(projects) = 0 THEN 'sessions with no project'
    WHEN cardinality(projects) = 1 THEN 'another project'
    ELSE format('%s other projects', cardinality(projects))
END;
