// Building elements. Children that are strings become text nodes, so users' text is never read as markup.

/** @typedef {Node | string | false | 0 | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes A function listens to the event that its name gives, as in `onclick`.
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, `${value}`);
  }
  fill(element, ...children);
  return element;
}

/**
 * Replace an element's children, leaving out those that are false or empty.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(child);
}

/**
 * Put a desk on the page, and mark the root for the styles of the frame round it. With `:has()` in those, the browser
 * would restyle every button at each key. Returns a function that takes the desk away.
 * @param {Element} parent
 * @param {Element} desk
 */
export function placeDesk(parent, desk) {
  const markRoot = () => {
    for (const name of ["desk", "annotate", "adjudicate"])
      document.documentElement.classList.toggle(`cd-has-${name}`, Boolean(document.querySelector(`.cd-${name}`)));
  };
  parent.append(desk);
  markRoot();
  return () => {
    desk.remove();
    markRoot();
  };
}

/**
 * A button that shows its key. It acts once on a double click, and gives the focus back so that Space or Enter does
 * not press it again.
 * @param {Child | Child[]} label
 * @param {string} key
 * @param {(event: MouseEvent) => unknown} action
 * @param {Attributes} attributes
 */
export function button(label, key, action, attributes = {}) {
  /** @param {MouseEvent & {currentTarget: HTMLElement}} event */
  const onclick = (event) => {
    event.currentTarget.blur();
    if (event.detail < 2) action(event);
  };
  return el("button", { type: "button", class: "cd-button", onclick, ...attributes }, key && el("kbd", {}, key), label);
}
