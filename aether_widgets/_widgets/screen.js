const POINTER_INTERVAL_MS = 60;
const DRAG_THRESHOLD_PX = 4;
const SCRUBS_IN_FLIGHT = 3;
const SCRUB_PATIENCE_MS = 500;
const FIRST_TOUCHES = ["focusin", "mousedown", "pointerdown"];
const MOVING_KEYS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End"];
const PICTURE_KEYS = [...MOVING_KEYS, "Enter", "Escape", " ", ",", ".", "+", "=", "-", "0"];

function initialize({ model }) {
  // On the model, so that a panel shown twice still downloads once.
  model.on("msg:custom", (message, buffers) => {
    const href = URL.createObjectURL(new Blob([buffers[0]]));
    Object.assign(document.createElement("a"), { href, download: message.download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });
}

function isDark() {
  const { dataset, classList } = document.body;
  return dataset.jpThemeLight === "false" || classList.contains("vscode-dark");
}

// Sends the latest message at most once an interval, since the kernel would queue them all.
function throttled(send) {
  let waiting = null;
  let timer = null;
  function flush() {
    timer = waiting && setTimeout(flush, POINTER_INTERVAL_MS);
    const make = waiting;
    waiting = null;
    if (make) send(make());
  }
  return (make) => {
    waiting = make;
    if (!timer) flush();
  };
}

function showFrames(model, canvas, overlay) {
  let decoding = false;
  let shown = null;
  async function draw() {
    if (decoding) return;
    decoding = true;
    try {
      while (shown !== model.get("frame") && model.get("frame").png) {
        const frame = (shown = model.get("frame"));
        // The old picture stays until the new one is decoded, so nothing flashes.
        const bitmap = await createImageBitmap(new Blob([frame.png], { type: "image/png" }));
        canvas.getContext("2d").drawImage(bitmap, 0, 0);
        bitmap.close();
        overlay.innerHTML = frame.overlay;
        canvas.setAttribute("aria-label", frame.label);
        canvas.dataset.step = frame.step;
        if (frame.paced) model.send({ type: "shown", serial: frame.serial });
      }
    } finally {
      decoding = false;
    }
  }
  model.on("change:frame", draw);
  draw();
  return () => model.off("change:frame", draw);
}

function followPointer(model, holder, canvas) {
  const send = (message) => model.send(message);
  const [sendHover, sendDrag] = [throttled(send), throttled(send)];
  let press = null;

  // In cells from the picture's top left corner
  function place(event) {
    const { box, window: view } = model.get("frame");
    const bounds = canvas.getBoundingClientRect();
    const scale = canvas.width / bounds.width;
    return [
      (((event.clientY - bounds.top) * scale - box[1]) * view.rows) / box[3],
      (((event.clientX - bounds.left) * scale - box[0]) * view.columns) / box[2],
    ];
  }

  function paint(stroke, from, to) {
    const count = Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1])) || 1;
    for (let i = 1; i <= count; i++) {
      stroke.places.push(from.map((start, axis) => Math.floor(start + ((to[axis] - start) * i) / count)));
    }
    sendDrag(() => {
      const first = !stroke.begun;
      stroke.begun = true;
      return { type: "paint", places: stroke.places.splice(0), first };
    });
  }

  holder.onpointerdown = (event) => {
    if (event.button) return;
    holder.setPointerCapture(event.pointerId);
    const at = place(event);
    press = { event, at, last: at, places: [], view: model.get("frame").window };
    if (model.get("painting")) paint(press, at, at);
  };
  holder.onpointermove = (event) => {
    const at = place(event);
    if (!press) return sendHover(() => ({ type: "hover", place: at.map(Math.floor) }));
    if (model.get("painting")) paint(press, press.last, at);
    press.last = at;
    const moved = Math.hypot(event.clientX - press.event.clientX, event.clientY - press.event.clientY);
    press.dragged ||= moved > DRAG_THRESHOLD_PX;
    if (press.dragged && !model.get("painting")) {
      const by = at.map((now, axis) => Math.round(press.at[axis] - now));
      const { view } = press;
      sendDrag(() => ({ type: "pan", window: view, by }));
    }
  };
  holder.onpointerup = () => {
    if (press && !press.dragged && !model.get("painting")) {
      send({ type: "click", place: press.at.map(Math.floor) });
    }
    press = null;
  };
  holder.onpointercancel = () => (press = null);
  holder.onpointerleave = () => sendHover(() => ({ type: "hover", place: null }));
  holder.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // the plain wheel scrolls the notebook
      event.preventDefault();
      sendDrag(() => ({ type: "zoom", closer: event.deltaY < 0, place: place(event) }));
    },
    { passive: false },
  );
}

function followKeys(model, holder) {
  const isPlain = (event) =>
    !(event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter"));
  // JupyterLab would take plain keys for its shortcuts: M would turn this very cell into Markdown.
  function shield(event) {
    const panel = holder.closest(".aw-panel");
    if (!panel?.contains(event.target)) return;
    event.target.toggleAttribute("data-lm-suppress-shortcuts", isPlain(event));
  }
  window.addEventListener("keydown", shield, true);
  holder.onkeydown = (event) => {
    if (!isPlain(event) || !PICTURE_KEYS.includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    model.send({ type: "key", key: event.key });
  };
  return () => window.removeEventListener("keydown", shield, true);
}

// A slider sends one position for each round trip, which is 17 a second at best. This keeps a few
// on their way at once, and takes each frame as the answer to one.
function followSlider(model) {
  let [waiting, unanswered, timer] = [null, 0, null];
  function flush() {
    if (waiting === null || unanswered >= SCRUBS_IN_FLIGHT) return;
    model.send({ type: "scrub", step: waiting, held: true });
    [waiting, unanswered] = [null, unanswered + 1];
    clearTimeout(timer);
    timer = setTimeout(() => answer(SCRUBS_IN_FLIGHT), SCRUB_PATIENCE_MS); // a far step takes long
  }
  function answer(count) {
    unanswered = Math.max(0, unanswered - count);
    flush();
  }
  const framed = () => answer(1);
  model.on("change:frame", framed);
  return {
    attach(panel) {
      const slider = panel.querySelector(".aw-slider .noUi-target")?.noUiSlider;
      slider?.off(".aether");
      slider?.on("slide.aether", ([value]) => {
        waiting = Math.round(value);
        flush();
      });
      slider?.on("change.aether", ([value]) => {
        waiting = null;
        model.send({ type: "scrub", step: Math.round(value), held: false });
      });
    },
    stop: () => model.off("change:frame", framed),
  };
}

// ipywidgets gives the header of a folded section no way to be reached by keyboard.
function makeSectionsFocusable(panel) {
  for (const header of panel.querySelectorAll(".jupyter-widget-Collapse-header")) {
    Object.assign(header, { tabIndex: 0, role: "button" });
    header.onkeydown = (event) => {
      if (![" ", "Enter"].includes(event.key) || event.shiftKey) return;
      event.preventDefault();
      header.click();
    };
  }
}

function render({ model, el }) {
  const [width, height] = model.get("frame").size;
  const id = Math.random().toString(36);
  el.innerHTML = `<div class="aw-screen" tabindex="0" style="width: ${width}px">
    <canvas role="img" width="${width}" height="${height}"></canvas>
    <svg viewBox="0 0 ${width} ${height}" aria-hidden="true"></svg></div>`;
  const [holder, canvas, overlay] = ["div", "canvas", "svg"].map((tag) => el.querySelector(tag));

  const greet = () => model.send({ type: "hello", id, dark: isDark() });
  const theme = new MutationObserver(greet);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  greet();
  const stopFrames = showFrames(model, canvas, overlay);
  const stopKeys = followKeys(model, holder);
  followPointer(model, holder, canvas);
  const slider = followSlider(model);
  // The rest of the panel may not exist yet, so it is prepared when it is about to be used.
  function preparePanel(event) {
    const panel = holder.closest(".aw-panel");
    if (!panel?.contains(event.target)) return;
    slider.attach(panel);
    makeSectionsFocusable(panel);
  }
  for (const type of FIRST_TOUCHES) document.addEventListener(type, preparePanel, true);

  return () => {
    theme.disconnect();
    stopFrames();
    stopKeys();
    slider.stop();
    for (const type of FIRST_TOUCHES) document.removeEventListener(type, preparePanel, true);
    try {
      model.send({ type: "gone", id });
    } catch {
      // The panel was closed, or the kernel has ended.
    }
  };
}

export default { initialize, render };
