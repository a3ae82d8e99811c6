-- Users build views on these: later migrations replace them and never drop them.

CREATE SCHEMA IF NOT EXISTS meikan;

CREATE VIEW meikan.papers AS
SELECT p.paper_id, p.source, p.source_id, p.title, p.abstract, p.year, p.venue_id, v.name AS venue, p.doi, p.url
FROM meikan_store.papers p
LEFT JOIN meikan_store.venues v USING (venue_id);

CREATE VIEW meikan.researchers AS
SELECT researcher_id, name, orcid, affiliation, papers
FROM meikan_store.researchers
WHERE papers > 0 AND NOT removed;

CREATE VIEW meikan.authorships AS
SELECT a.paper_id, s.researcher_id, a.position, a.printed_name, a.affiliation
FROM meikan_store.authorships a
JOIN meikan_store.signatures s USING (signature_id)
WHERE NOT EXISTS (SELECT FROM meikan_store.researchers r WHERE r.researcher_id = s.researcher_id AND r.removed);

CREATE VIEW meikan.venues AS
SELECT v.venue_id, v.name,
       (SELECT min(i.issn) FROM meikan_store.venue_issns i WHERE i.venue_id = v.venue_id) AS issn
FROM meikan_store.venues v;

CREATE VIEW meikan.impact_factors AS
SELECT venue_id, year, impact_factor FROM meikan_store.impact_factors;

CREATE VIEW meikan.paper_tokens AS
SELECT k.paper_id, t.term, c.count
FROM meikan_store.tokens k
CROSS JOIN LATERAL (
    SELECT term_id, count(*)::integer AS count
    FROM unnest(k.title || k.abstract || k.body) AS term_id
    GROUP BY term_id
) c
JOIN meikan_store.terms t USING (term_id)
WHERE k.is_current;

CREATE VIEW meikan.term_vectors AS
SELECT t.term, (SELECT active_build FROM meikan_store.state) AS build, v.embedding
FROM meikan_store.term_vectors v
JOIN meikan_store.terms t USING (term_id)
WHERE v.space_id = (SELECT space_id FROM meikan_store.active_build);

CREATE VIEW meikan.paper_vectors AS
SELECT p.paper_id, p.build_id AS build, v.embedding
FROM meikan_store.build_papers p
JOIN meikan_store.paper_vectors v USING (tokens_id)
WHERE p.build_id = (SELECT active_build FROM meikan_store.state)
  AND v.space_id = (SELECT space_id FROM meikan_store.active_build);

CREATE VIEW meikan.researcher_vectors AS
SELECT researcher_id, (SELECT active_build FROM meikan_store.state) AS build, papers, embedding
FROM meikan_store.researcher_vectors v
WHERE space_id = (SELECT space_id FROM meikan_store.active_build)
  AND since_build <= (SELECT active_build FROM meikan_store.state)
  AND (until_build IS NULL OR until_build > (SELECT active_build FROM meikan_store.state))
  AND NOT EXISTS (SELECT FROM meikan_store.researchers r WHERE r.researcher_id = v.researcher_id AND r.removed);
