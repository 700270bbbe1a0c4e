// Looks after the whole panel that this widget is in: its keys, its names and its link to the kernel.

import { buttonListeners } from "./buttons.js";
import { keepNamed } from "./naming.js";
import { storeStill, watchKernel } from "./notebook.js";
import { makeScrubber } from "./slider.js";
import { typingListeners } from "./typing.js";

const PATIENCE_MS = 700; // a connection may drop for a moment
const WAITING = "The connection is lost. The panel will carry on when it is back.";

// On the model, so that a panel shown twice still downloads once.
function initialize({ model }) {
  model.on("msg:custom", (message, buffers) => {
    if (message.type !== "download") return;
    const href = URL.createObjectURL(new Blob([buffers[0]]));
    Object.assign(document.createElement("a"), { href, download: message.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });
  model.on("change:still", () => storeStill(model));
}

// `notice` is HTML that says why the panel cannot be used. It is empty while it can.
function setInactive(el, notice) {
  const panel = el.closest(".aw-panel");
  if (!panel || (el.notice ?? "") === notice) return;
  const isInactive = Boolean(notice);
  panel.classList.toggle("aw-inactive", isInactive);
  el.querySelector("p").innerHTML = el.notice = notice;
  for (const part of panel.children) part.inert = isInactive && part !== el;
  if (isInactive && document.fullscreenElement === panel) document.exitFullscreen();
}

function render({ model, el }) {
  const hideStill = `<style>.aw-still-${model.get("panel_id")} { display: none; }</style>`;
  el.innerHTML = `<p role="status"></p>${hideStill}`;
  const scrubber = makeScrubber(model);
  const panelOf = ({ target }) => {
    const panel = el.closest(".aw-panel");
    return target instanceof Node && panel?.contains(target) ? panel : null;
  };

  // This element is put into its panel only after it has been made.
  const placing = new MutationObserver(() => {
    if (!el.closest(".aw-panel")) return;
    placing.disconnect();
    stops.push(keepNamed(el.closest(".aw-panel")));
  });
  const stops = [() => placing.disconnect()];
  placing.observe(document.body, { subtree: true, childList: true });

  let timer = null;
  function showState(state) {
    const notices = { alive: () => "", "cut off": () => WAITING, gone: () => `This panel has stopped. ${model.get("advice")}` };
    clearTimeout(timer);
    timer = setTimeout(() => setInactive(el, notices[state]()), state === "cut off" ? PATIENCE_MS : 0);
  }
  stops.push(watchKernel(model, el, showState));

  const hookSlider = (event) => panelOf(event) && scrubber.attach(panelOf(event));
  /** @type {[string, (event: Event) => unknown][]} */
  const listeners = [
    ...Object.entries(buttonListeners(model, panelOf)),
    ...Object.entries(typingListeners(panelOf)),
    ["pointerdown", hookSlider],
    ["focusin", hookSlider],
    ["aw-frame", (event) => panelOf(event) && scrubber.frameArrived()],
  ];
  for (const [type, listener] of listeners) window.addEventListener(type, listener, true);

  const answerRollCall = ({ type }) => type === "roll call" && model.send({ type: "here" });
  model.on("msg:custom", answerRollCall);
  model.send({ type: "hello" });
  storeStill(model);

  return () => {
    clearTimeout(timer);
    for (const stop of stops) stop();
    for (const [type, listener] of listeners) window.removeEventListener(type, listener, true);
    model.off("msg:custom", answerRollCall);
    try {
      model.send({ type: "gone" });
    } catch {
      // The panel was closed, or the kernel has ended.
    }
  };
}

export default { initialize, render };
