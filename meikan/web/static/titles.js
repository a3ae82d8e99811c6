import { post } from "./api.js";
import { fill, h, languageOf } from "./dom.js";
import { abstractBox, field, form } from "./forms.js";
import { doubts } from "./results.js";
import { amend } from "./routes.js";
import { load } from "./states.js";
import { t } from "./words.js";

const draft = { text: "" };

function suggestion({ title, repeats }) {
  return h(
    "li.suggestion",
    {},
    h("span", { lang: languageOf(title) }, title),
    repeats && h("div.meta", {}, t("repeats"), " ", repeats.title),
  );
}

export function titlesView(main, parameters) {
  const list = h("div");
  const submit = ({ venue, year }) => {
    amend({ venue, year });
    load(fill(list), async () => {
      const found = await post("titles", { abstract: draft.text, venue, year });
      return [doubts(found), h("ol.ranking", {}, found.titles.map(suggestion))];
    });
  };
  const titlesForm = form(
    submit,
    abstractBox(draft, t("abstractOnly")),
    h("div.fields", {}, field("venue", parameters.venue), field("year", parameters.year)),
    h("div.send", {}, h("p.hint", {}, t("confidential")), h("button.primary", {}, t("suggest"))),
  );
  fill(main, h("div.columns", {}, h("div", {}, h("h1", {}, t("titlesHeading")), titlesForm, list)));
}
