-- The one map outlives its build, since the next map starts from its positions.
CREATE TABLE meikan_store.map_clusters (
    cluster integer PRIMARY KEY,
    build_id integer NOT NULL,
    label text NOT NULL,
    terms text[] NOT NULL
);

CREATE TABLE meikan_store.map_points (
    researcher_id integer PRIMARY KEY,
    x real NOT NULL,
    y real NOT NULL,
    cluster integer NOT NULL
);
