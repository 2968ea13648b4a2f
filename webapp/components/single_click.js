// Drops the second click of a double click on a button or a link. It would interrupt the first one's action and wipe
// its message, or land on another row's button that has moved under the pointer.
// This is sent inside the page, because a module from static/ can arrive later than the buttons do.

addEventListener(
  "click",
  (event) => {
    const acting = "[data-testid=stButton] button, [data-testid=stFormSubmitButton] button, [data-testid=stPageLink] a, a.cd-link";
    if (event.detail > 1 && event.target instanceof Element && event.target.closest(acting)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  },
  { capture: true },
);

// On a desk, the first click may close a dialog or open the next document. The second would then select a word there,
// and so add a mention.
{
  /** @type {Element | null} */
  let first = null;
  /** @param {MouseEvent} event */
  const dropSecond = (event) => {
    if (event.detail > 1 && first && (first.matches(".cd-button") || !first.isConnected)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.type === "mousedown" && event.target instanceof Element) {
      first = event.target.closest(".cd-button, .cd-page");
    }
  };
  addEventListener("mousedown", dropSecond, { capture: true });
  addEventListener("mouseup", dropSecond, { capture: true });
}
