/** An element. Children that are strings become text, so data is never parsed as markup. */
export function h(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value === true) element.setAttribute(key, "");
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child && child !== true));
  return element;
}

export function joined(items, separator) {
  return items.filter(Boolean).flatMap((item, place) => (place ? [separator, item] : [item]));
}

/** Without a language, browsers may draw kanji in their Chinese forms. */
export function languageOf(text) {
  return /[\u3040-\u30ff\u3400-\u9fff]/.test(text) ? "ja" : "en";
}

export function isWebAddress(url) {
  return /^https?:\/\//i.test(url ?? "");
}
