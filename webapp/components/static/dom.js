// Building elements. Children that are strings become text nodes, so users' text is never read as markup.

export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

/** A button that shows its key, and gives the focus back so that Space or Enter does not press it again. */
export function button(label, key, action, attributes = {}) {
  const onclick = (event) => {
    event.currentTarget.blur();
    action(event);
  };
  return el("button", { type: "button", class: "cd-button", onclick, ...attributes }, key && el("kbd", {}, key), label);
}
