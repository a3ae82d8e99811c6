CREATE TABLE meikan_store.title_models (
    uuid uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL UNIQUE,
    format_version integer NOT NULL,
    description jsonb NOT NULL,  -- its settings, and how its training went
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TABLE meikan_store.title_model_files (
    uuid uuid REFERENCES meikan_store.title_models ON DELETE CASCADE,
    file text,
    part integer,
    content bytea STORAGE EXTERNAL NOT NULL,  -- weights do not compress
    PRIMARY KEY (uuid, file, part)
);

-- That of the year, or else of the nearest year, the earlier one on a tie. Without a year, the latest.
CREATE FUNCTION meikan_store.impact_factor(venue integer, published integer) RETURNS double precision
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT f.impact_factor FROM meikan_store.impact_factors f WHERE f.venue_id = venue
    ORDER BY abs(f.year - coalesce(published, 9999)), f.year LIMIT 1;
END;
