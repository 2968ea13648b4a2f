// Markup that the server has made safe, whose buttons report their data-pick when pressed.

import { el } from "./dom.js";

export function mount({ data, parent, trigger }) {
  const onclick = (event) => {
    const picked = event.target.closest("[data-pick]");
    if (picked) trigger(picked.dataset.pick);
  };
  const box = el("div", { onclick });
  box.innerHTML = data.html;
  parent.append(box);
  return () => box.remove();
}
