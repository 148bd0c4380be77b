// Building elements. Strings become text nodes here, and nothing anywhere parses markup.

/**
 * `el("a.card.wide", {href, onclick, style: {"--x": 1}}, ...children)`. Children that are false are left out.
 * A part of a drawing is named as in "svg:path".
 */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.entries(value).forEach((entry) => node.style.setProperty(...entry));
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** The address of a page. Blank parameters are left out. */
export function href(page, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return `#/${page}${query && `?${query}`}`;
}

export function link(text, page, parameters) {
  return el("a", { href: href(page, parameters) }, text);
}
