// What every page needs from the browser, and Streamlit does not give.

const LINKS = "[data-testid=stPageLink] a, a.cd-link";

/** On a phone the menu covers the page that was just chosen. */
function closeMenu() {
  const button = document.querySelector("[data-testid=stSidebar][data-collapsed=false] [data-testid=stSidebarCollapseButton] button");
  if (button instanceof HTMLElement) button.click();
}

export function mount() {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  const pushState = history.pushState;
  let hasActed = false;

  // A page writes its defaults into the address as it is drawn. One step of history per action keeps Back useful.
  history.pushState = (state, unused, url) => {
    (hasActed ? pushState : history.replaceState).call(history, state, unused, url);
    hasActed = false;
  };
  for (const type of ["pointerdown", "keydown", "input"]) addEventListener(type, () => (hasActed = true), options);

  /** @param {MouseEvent} event */
  function click(event) {
    const target = event.target instanceof Element ? event.target.closest(LINKS) : null;
    if (event.detail > 1) return;
    if (target instanceof HTMLAnchorElement && target.matches(".cd-link")) {
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      // Streamlit follows the history's events, so the page changes without loading the app again.
      event.preventDefault();
      hasActed = true;
      history.pushState({}, "", target.href);
      dispatchEvent(new PopStateEvent("popstate"));
      document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
    } else if (target?.closest(".st-key-menu") && matchMedia("(max-width: 768px)").matches) {
      setTimeout(closeMenu, 200);
    }
  }
  addEventListener("click", click, options);

  return () => {
    listening.abort();
    history.pushState = pushState;
  };
}
