-- The public functions run as their owner, so that a role needs rights on the schema meikan alone.
-- BEGIN ATOMIC binds pgvector's operators now, whichever schema holds them.

-- The counterpart of meikan.text.keywords. There is no MeCab here, so Japanese is split into the
-- longest forms that the corpus has shown.
CREATE FUNCTION meikan_store.query_weights(query text)
RETURNS TABLE (term_id integer, weight real)
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    japanese constant text := '[\u3005-\u3007\u3041-\u3096\u309d\u309e\u30a1-\u30fa\u30fc-\u30fe'
                              '\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f]+';
    word constant text := '[0-9A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u1fff\uac00-\ud7a3]+'
                          '(?:-[0-9]+(?:\.[0-9]+)?(?![A-Za-z0-9])|\+\+|#(?![A-Za-z0-9]))?';
    keyword text;
    piece text[];
    rest text;
    matched text;
BEGIN
    FOREACH keyword IN ARRAY regexp_split_to_array(normalize(query, NFKC), '\s+') LOOP
        weight := (1 + length(keyword) - length(rtrim(keyword, '*')))
                  * CASE WHEN keyword LIKE '-%' THEN -1 ELSE 1 END;
        FOR piece IN
            SELECT regexp_matches(keyword, format('(%s)|(%s)(?:[''’]s\M)?', japanese, word), 'g')
        LOOP
            IF piece[2] IS NOT NULL THEN
                term_id := coalesce(
                    (SELECT f.term_id FROM meikan_store.term_forms f
                     WHERE lower(f.form) = lower(piece[2] COLLATE "C") ORDER BY f.count DESC LIMIT 1),
                    (SELECT t.term_id FROM meikan_store.terms t
                     WHERE t.term = (ts_lexize(
                         'english_stem', regexp_replace(normalize(piece[2], NFD), '[\u0300-\u036f]', '', 'g')
                     ))[1]));
                RETURN NEXT;
            END IF;
            rest := piece[1];
            WHILE rest <> '' LOOP
                SELECT f.term_id, f.form INTO term_id, matched
                FROM generate_series(1, least(length(rest), 64)) AS size
                CROSS JOIN LATERAL (
                    SELECT * FROM meikan_store.term_forms f
                    WHERE lower(f.form) = left(rest, size) COLLATE "C" ORDER BY f.count DESC LIMIT 1
                ) f
                ORDER BY size DESC LIMIT 1;
                RETURN NEXT;
                rest := substr(rest, coalesce(length(matched), 1) + 1);
            END LOOP;
        END LOOP;
    END LOOP;
END
$$;

-- Equation 5 of the paper: the weighted sum of the terms' vectors. NULL if no word is known.
-- A repeated term counts once, at its highest weight. pgvector cannot scale a vector, hence array_fill.
CREATE FUNCTION meikan.embed(query text) RETURNS vector
LANGUAGE sql STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT sum(v.embedding * array_fill(w.weight, ARRAY[vector_dims(v.embedding)])::vector)
    FROM (
        SELECT q.term_id, max(q.weight) AS weight FROM meikan_store.query_weights(query) q GROUP BY q.term_id
    ) w
    CROSS JOIN LATERAL (
        SELECT t.embedding FROM meikan_store.term_vectors t
        WHERE t.space_id = (SELECT space_id FROM meikan_store.active_build) AND t.term_id = w.term_id
        LIMIT 1
    ) v
    HAVING max(w.weight) > 0;
END;

-- This loads pgvector, without which only a superuser could name its settings below.
SELECT '[1]'::vector;

-- Candidates from the active space's HNSW index, or NULL where an exact scan will do.
-- The index is partial and on an expression, so its space and size must be literals.
CREATE FUNCTION meikan_store.shortlist(target vector, n integer, min_papers integer) RETURNS integer[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp
SET hnsw.ef_search = 1000 SET enable_seqscan = off SET enable_sort = off AS $$
DECLARE
    s record;
    ids integer[];
BEGIN
    SELECT b.space_id, b.researchers, dimensions, extnamespace::regnamespace AS home INTO s
    FROM meikan_store.active_build b JOIN meikan_store.spaces USING (space_id), pg_extension
    WHERE extname = 'vector';
    IF n > 100 OR to_regclass('meikan_store.researchers_hnsw_' || s.space_id) IS NULL THEN
        RETURN NULL;
    END IF;
    IF min_papers > 1 THEN
        PERFORM FROM meikan_store.researcher_vectors
        WHERE space_id = s.space_id AND papers >= min_papers OFFSET s.researchers / 3 LIMIT 1;
        IF NOT FOUND THEN
            RETURN NULL;
        END IF;
    END IF;
    EXECUTE format(
        'SELECT array(SELECT researcher_id FROM meikan_store.researcher_vectors WHERE space_id = %1$s
                      ORDER BY embedding::%2$s.halfvec(%3$s) OPERATOR(%2$s.<=>) $1::%2$s.halfvec(%3$s) LIMIT 400)',
        s.space_id, s.home, s.dimensions
    ) INTO ids USING target;
    RETURN ids;
END
$$;

-- A zero vector's cosine is NaN, which sorts last among distances and is then left out.
-- The caller passes values, so that this is inlined and planned for them.
CREATE FUNCTION meikan_store.scan(
    target vector, n integer, min_papers integer, except_id integer, among integer[]
)
RETURNS TABLE (researcher_id integer, name text, score double precision)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT best.researcher_id, r.name, 1 - best.distance
    FROM (
        SELECT v.researcher_id, v.embedding <=> target AS distance
        FROM meikan.researcher_vectors v
        WHERE target IS NOT NULL AND v.papers >= min_papers AND v.researcher_id <> except_id
          AND (among IS NULL OR v.researcher_id = ANY(among))
        ORDER BY distance, v.researcher_id
        LIMIT n
    ) best
    JOIN meikan_store.researchers r USING (researcher_id)
    WHERE best.distance <> 'NaN'
    ORDER BY best.distance, best.researcher_id;
END;

-- A shortlist is rescored exactly. If the filters leave it short, everybody is scanned.
CREATE FUNCTION meikan_store.nearest(target vector, n integer, min_papers integer, except_id integer)
RETURNS TABLE (researcher_id integer, name text, score double precision)
LANGUAGE plpgsql STABLE STRICT
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    among integer[] := meikan_store.shortlist(target, n, min_papers);
BEGIN
    IF among IS NOT NULL THEN
        RETURN QUERY
        WITH best AS (SELECT * FROM meikan_store.scan(target, n, min_papers, except_id, among))
        SELECT * FROM best WHERE (SELECT count(*) FROM best) = n ORDER BY best.score DESC, best.researcher_id;
        IF FOUND THEN
            RETURN;
        END IF;
    END IF;
    RETURN QUERY SELECT * FROM meikan_store.scan(target, n, min_papers, except_id, NULL);
END
$$;

CREATE FUNCTION meikan.search(query text, n integer DEFAULT 10, min_papers integer DEFAULT 1)
RETURNS TABLE (researcher_id integer, name text, score double precision)
LANGUAGE plpgsql STABLE STRICT SECURITY DEFINER ROWS 10
SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    q record;
BEGIN
    SELECT meikan.embed(query) AS embedding INTO q;
    RETURN QUERY SELECT * FROM meikan_store.nearest(q.embedding, n, min_papers, 0);
END
$$;

CREATE FUNCTION meikan.similar(researcher integer, n integer DEFAULT 10, min_papers integer DEFAULT 1)
RETURNS TABLE (researcher_id integer, name text, score double precision)
LANGUAGE plpgsql STABLE STRICT SECURITY DEFINER ROWS 10
SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    q record;
BEGIN
    SELECT v.researcher_id, v.embedding INTO q
    FROM meikan_store.researchers r
    JOIN meikan.researcher_vectors v ON v.researcher_id = coalesce(r.merged_into, r.researcher_id)
    WHERE r.researcher_id = researcher;
    RETURN QUERY SELECT * FROM meikan_store.nearest(q.embedding, n, min_papers, q.researcher_id);
END
$$;
