import { get, getMap } from "./api.js";
import { fill, h } from "./dom.js";
import { chosen, filtersOf, form, searchBox } from "./forms.js";
import { ResearcherMap, topicList } from "./map.js";
import { doubts, personLink, strong } from "./results.js";
import { amend, go } from "./routes.js";
import { load, notice } from "./states.js";
import { t } from "./words.js";

const LIT = 30;

/** A whole name is a name. Part of one is a name only if the papers do not use the word. */
async function whoToLight(map, parameters) {
  const { q, ids, n } = parameters;
  if (!q) return { ids: ids?.split(",").map(Number) };
  const named = map.named(q);
  if (named.whole.length) return { ids: named.whole };
  const found = await get("search", { q, limit: n ?? LIT, ...filtersOf(parameters) });
  if (named.partly.length && (found.unknown_words.length || !found.matches.length)) return { ids: named.partly };
  return { ids: strong(found.matches).map((match) => match.researcher_id), notes: doubts(found) };
}

export function mapView(main, parameters) {
  const page = h("div");
  fill(main, page);
  return load(page, async () => {
    const found = await getMap().catch((error) => {
      if (error.code !== "not_found") throw error;
    });
    if (!found) return notice(t("mapMissing"), h("p", {}, t("mapMissingHint")));
    const map = new ResearcherMap(found, {
      view: parameters.at?.split(",").map(Number),
      onView: (view) => amend({ at: view.join() }),
      onPick: (point) => go("researcher", { id: point.researcher_id }),
    });
    const listing = h("div.listing");
    load(listing, async () => {
      const { ids, notes } = await whoToLight(map, parameters);
      const lit = map.light(ids ?? []);
      if (lit.length && !parameters.at) map.frame(lit);
      return [
        found.stale && h("p.doubt", {}, t("mapStale")),
        notes,
        ids && !lit.length && h("p.doubt", {}, t("notOnMap")),
        lit.length > 0 && [
          h("h2", {}, t("researchers")),
          h("ul.brief", {}, lit.map((p) => h("li", {}, personLink(p), h("span.meta", {}, t("paperCount", p.papers))))),
        ],
        topicList(map),
      ];
    });
    const submit = (values) => go("map", values.q ? { ...values, ...chosen(parameters) } : {});
    const top = h(
      "div.legend",
      {},
      h("h1", {}, t("mapHeading")),
      h("p.hint", {}, t("mapHint")),
      form(submit, searchBox("q", parameters.q, t("mapSearch"))),
    );
    return h("div.atlas", {}, top, map.element, listing);
  });
}
