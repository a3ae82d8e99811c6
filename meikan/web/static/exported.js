import { fill, h } from "./dom.js";
import { ResearcherMap, topicList } from "./map.js";
import { setLanguage, t } from "./words.js";

setLanguage();
document.title = t("mapHeading");
const map = new ResearcherMap(JSON.parse(document.getElementById("data").textContent));
const missing = h("p.hint", { role: "status" });
const oninput = ({ target }) => {
  const lit = map.light(map.named(target.value).partly);
  fill(missing, target.value && !lit.length && t("notOnMap"));
  if (lit.length) map.frame(lit);
};
const finder = h("input", { type: "search", placeholder: t("peopleHeading"), "aria-label": t("peopleHeading"), oninput });
const legend = h("div.legend", {}, h("h1", {}, t("mapHeading")), h("p.hint", {}, t("mapHint")), finder, missing);
fill(document.querySelector("main"), h("div.atlas", {}, legend, map.element, h("div.listing", {}, topicList(map))));
