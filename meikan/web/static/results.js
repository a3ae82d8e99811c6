import { getMap } from "./api.js";
import { h, isWebAddress, joined, languageOf } from "./dom.js";
import { ResearcherMap } from "./map.js";
import { amend, link } from "./routes.js";
import { load, loadQuietly, notice } from "./states.js";
import { t } from "./words.js";

const FIRST = 10;
const STEP = 20;
const MOST = 100;

/** The index stems English, so "translating" has to find "Translation". */
function pattern(word) {
  const escape = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  if (!/^[\x20-\x7e]+$/.test(word)) return escape(word);
  const stem = word.replace(/(?<=[a-z]{4})(?:ations?|ating|ated?|ions?|ings?|ies|ed|es|[sey])$/i, "");
  return `(?<![a-z\\d])${escape(stem)}(?:at(?:ions?|ing|e[sd]?)|ions?|ings?|ies|e[sd]|[sey])?(?![a-z\\d])`;
}

function marked(text, words) {
  if (!words.length) return text;
  const longestFirst = [...words].sort((a, b) => b.length - a.length);
  const parts = text.split(new RegExp(`((?:${longestFirst.map(pattern).join("|")})+)`, "i"));
  return parts.map((part, place) => (place % 2 ? h("mark", {}, part) : part));
}

export function paper(found, { authors = false } = {}) {
  const title = found.title ?? found.id ?? t("untitled");
  const words = found.words ?? [];
  const elsewhere = words.filter((word) => !new RegExp(pattern(word), "i").test(title));
  const target = isWebAddress(found.url) ? { href: found.url, target: "_blank", rel: "noopener noreferrer" } : null;
  return h(
    "li.paper",
    {},
    h(target ? "a.title" : "span.title", { ...target, lang: languageOf(title) }, marked(title, words)),
    authors && h("div.meta", { lang: languageOf(found.authors.join()) }, found.authors.join(", ")),
    h(
      "div.meta",
      {},
      found.year && h("span", {}, `${found.year}`),
      found.venue && h("span.where", { title: found.venue, lang: languageOf(found.venue) }, found.venue),
      elsewhere.length > 0 && h("span", {}, t("inText"), " ", joined(elsewhere.map((word) => h("mark", {}, word)), " ")),
    ),
  );
}

export function personLink({ researcher_id, name }) {
  return h("a.name", { href: link("researcher", { id: researcher_id }), lang: languageOf(name) }, name);
}

export function facts(person) {
  return h("div.meta", {}, joined([person.affiliation, t("paperCount", person.papers)], " · "));
}

export function match(found) {
  return h(
    "li.match",
    {},
    h("div.who", {}, h("h3", {}, personLink(found)), facts(found)),
    h("span.score", { title: t("score") }, found.score.toFixed(2)),
    h("ul.evidence", {}, found.evidence.map((each) => paper(each))),
  );
}

export function chips(terms) {
  const chip = (q) => h("li", {}, h("a", { href: link("search", { q }), lang: languageOf(q) }, q));
  return h("ul.chips", {}, terms.map(chip));
}

export function doubts({ unknown_words: unknown = [], warnings }) {
  return [
    unknown.length > 0 && h("p.doubt", {}, t("unknown"), " ", joined(unknown.map((w) => h("b", {}, w)), ", ")),
    warnings.map((warning) => h("p.doubt", { lang: "en" }, warning)),
  ];
}

/**
 * A list that grows. `fetchList(limit)` gives `items` and `notes`. It asks from the top each time, since a
 * longer hybrid list weighs more candidates.
 */
export function growingList(element, parameters, fetchList, hint = t("nothingHint")) {
  const show = (limit) =>
    load(element, async () => {
      const { items, notes } = await fetchList(limit);
      const onclick = async () => {
        const n = Math.min(limit + STEP, MOST);
        amend({ n });
        await show(n);
        element.querySelector(`.ranking > :nth-child(${limit + 1}) a`)?.focus({ preventScroll: true });
      };
      return [
        notes,
        items.length ? h("ol.ranking", {}, items) : notice(t("nothing"), h("p", {}, hint)),
        items.length === limit && limit < MOST && h("button.more", { type: "button", onclick }, t("more")),
      ];
    });
  return show(Math.min(parseInt(parameters.n) || FIRST, MOST));
}

/** A list is filled up with weak matches, which on the map would look as good as the best. */
export function strong(matches) {
  return matches.filter(({ score }) => score >= Math.min(matches[0].score, matches[0].score / 2));
}

/** A small map, with some people lit, that links to the large one. */
export function locate(element, people, parameters) {
  const ids = people.map((person) => person.researcher_id);
  return loadQuietly(element, async () => {
    const map = new ResearcherMap(await getMap(), { still: true });
    if (!map.light(ids).length) return null;
    return h("a.inset", { href: link("map", parameters ?? { ids: ids.join() }) }, map.element, t("onMap"));
  });
}
