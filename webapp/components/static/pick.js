// Markup that the server has made safe, whose buttons report their data-pick when pressed.

/** The markup is drawn anew after a pick, and the pressed button must get the focus back. @type {string | undefined} */
let lastPicked;

/** @param {{data: {html: string}, parent: HTMLElement, trigger: (picked: string | undefined) => void}} component */
export function mount({ data, parent, trigger }) {
  const box = document.createElement("div");
  box.innerHTML = data.html;
  box.onclick = (event) => {
    const picked = event.target instanceof Element && event.target.closest("[data-pick]");
    if (picked instanceof HTMLElement && event.detail < 2) trigger((lastPicked = picked.dataset.pick));
  };
  parent.append(box);
  const pressed = box.querySelector("[aria-pressed=true]");
  if (pressed instanceof HTMLElement && pressed.dataset.pick === lastPicked && document.activeElement === document.body) {
    pressed.focus({ preventScroll: true });
  }
  return () => box.remove();
}
