// What is typed in a box is what the next action uses, and keys reach whom they are meant for.

const isTextBox = (element) => element?.matches?.("input[type=text]");

// Returns the listeners for the window, which see each event before JupyterLab does.
export function typingListeners(panelOf) {
  let frozen = [];

  // A box sends its text when it loses the focus, but a slider or the picture would act first.
  function commitBeforeAction(event) {
    const panel = panelOf(event);
    const active = /** @type {HTMLElement} */ (document.activeElement);
    if (!panel?.contains(active) || !isTextBox(active) || active === event.target) return;
    // An error that came or went now would move the button from under the pointer.
    frozen = [...panel.querySelectorAll(".aw-number, .aw-side > *")];
    for (const part of frozen) part.style.height = `${part.getBoundingClientRect().height}px`;
    active.blur();
  }

  function thaw() {
    const parts = frozen.splice(0);
    setTimeout(() => parts.forEach((part) => part.style.removeProperty("height")));
  }

  function routeKey(event) {
    const panel = panelOf(event);
    if (!panel || !event.isTrusted) return;
    const isModified = event.ctrlKey || event.metaKey;
    const runsCell = event.key === "Enter" && (event.shiftKey || event.altKey || isModified);
    const saves = isModified && event.key.toLowerCase() === "s";
    // JupyterLab would take plain keys for its shortcuts: M would turn this very cell into Markdown.
    const isOurs = !(saves || runsCell) && (isTextBox(event.target) || !(isModified || event.altKey));
    event.target.toggleAttribute("data-lm-suppress-shortcuts", isOurs);
    if (isTextBox(event.target) && (saves || runsCell)) event.target.dispatchEvent(new Event("change"));
  }

  return {
    pointerdown: commitBeforeAction,
    pointerup: thaw,
    pointercancel: thaw,
    keydown: routeKey,
  };
}
