// Shows frames, and tells the kernel how much room there is for them.

import { followPointer } from "./pointer.js";

const RESIZE_DELAY_MS = 80;

function isDark() {
  const { dataset, classList } = document.body;
  return dataset.jpThemeLight === "false" || classList.contains("vscode-dark");
}

// Most of a frame's markup is the same as the last one's.
function setHtml(element, html = "") {
  if (element.shownHtml !== html) element.innerHTML = element.shownHtml = html;
}

function setText(element, text = "") {
  if (element.textContent !== text) element.textContent = text;
}

function showCaptions(model, holder, captions = []) {
  const key = JSON.stringify(captions);
  if (holder.shownKey === key) return;
  holder.shownKey = key;
  holder.replaceChildren(
    ...captions.map(({ text, options, is_default }) => {
      const caption = document.createElement(is_default ? "span" : "button");
      caption.textContent = text;
      if (!is_default) {
        caption.title = "Click to reset";
        caption.setAttribute("aria-label", `Reset: ${text}`);
        caption.onclick = () => model.send({ type: "reset", options });
      }
      return caption;
    }),
  );
}

// A Blob costs a round trip to the browser's main process, but ImageDecoder needs a secure page.
async function decode({ png }) {
  if (!window.ImageDecoder) return createImageBitmap(new Blob([png], { type: "image/png" }));
  const decoder = new ImageDecoder({ data: png, type: "image/png" });
  try {
    return (await decoder.decode()).image;
  } finally {
    decoder.close();
  }
}

function showFrames(model, el) {
  const find = (selector) => el.querySelector(selector);
  const [picture, canvas, svg] = [".aw-picture", "canvas", ".aw-picture svg"].map(find);
  let isDecoding = false;
  let shown = null;

  function paint(frame, bitmaps) {
    const [width, height] = frame.size;
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    }
    // Until a frame arrives that is made for a smaller room, this one is scaled down to it.
    picture.style.width = `min(${width / frame.density}px, var(--aw-picture-height) * ${width / height})`;
    const pen = canvas.getContext("2d");
    pen.clearRect(0, 0, width, height);
    pen.imageSmoothingEnabled = false;
    bitmaps.forEach((bitmap, index) => {
      pen.drawImage(bitmap, ...frame.tiles[index].place);
      bitmap.close();
    });
    setHtml(find(".aw-marks"), frame.marks);
    setHtml(find(".aw-overlay"), frame.overlay);
    setHtml(find(".aw-numbers"), frame.table);
    showCaptions(model, find(".aw-captions"), frame.captions);
    setText(find(".aw-remark"), frame.remark);
    setText(find(".aw-voice"), frame.announcement);
    canvas.setAttribute("aria-label", frame.label);
    canvas.dataset.cells = JSON.stringify({ place: frame.tiles[0].place, ...frame.window });
    canvas.dataset.step = frame.step;
  }

  async function draw() {
    if (isDecoding) return;
    isDecoding = true;
    try {
      while (shown !== model.get("frame")) {
        const frame = (shown = model.get("frame"));
        // The old picture stays until the new one is decoded, so nothing flashes.
        paint(frame, await Promise.all(frame.tiles.map(decode)));
        if (frame.paced) model.send({ type: "shown", serial: frame.serial });
      }
    } finally {
      isDecoding = false;
    }
  }

  function arrive() {
    el.dispatchEvent(new Event("aw-frame"));
    draw();
  }
  model.on("change:frame", arrive);
  draw();
  return () => model.off("change:frame", arrive);
}

// The style sheet decides the room: the widget's width, and the picture's greatest height.
function reportSurface(model, el) {
  let [reported, timer] = [null, null];
  function report() {
    const width = el.clientWidth;
    const height = Math.floor(parseFloat(getComputedStyle(el.querySelector(".aw-picture")).maxHeight));
    const surface = { width, height, density: window.devicePixelRatio, dark: isDark() };
    if (!width || !height || JSON.stringify(surface) === reported) return;
    reported = JSON.stringify(surface);
    model.send({ type: "surface", ...surface });
  }
  function reportSoon() {
    clearTimeout(timer);
    timer = setTimeout(report, reported ? RESIZE_DELAY_MS : 0);
  }
  const [size, theme] = [new ResizeObserver(reportSoon), new MutationObserver(reportSoon)];
  size.observe(el);
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-light", "class"] });
  window.addEventListener("resize", reportSoon);
  return () => {
    clearTimeout(timer);
    size.disconnect();
    theme.disconnect();
    window.removeEventListener("resize", reportSoon);
  };
}

function makeInteractive(model, el) {
  const picture = el.querySelector(".aw-picture");
  Object.assign(picture, { tabIndex: 0, role: "application" });
  picture.setAttribute("aria-label", "The grid. Arrow keys choose a cell to explain, and Space plays.");
  followPointer(model, picture, el.querySelector("canvas"));
  const showTool = () => picture.classList.toggle("aw-painting", model.get("is_painting"));
  model.on("change:is_painting", showTool);
  showTool();
}

function toggleFullScreen(el) {
  if (document.fullscreenElement) document.exitFullscreen();
  else el.closest(".aw-panel").requestFullscreen();
  el.querySelector(".aw-picture").focus(); // so that Space plays, and does not press this again
}

function render({ model, el }) {
  el.classList.add("aw-screen");
  el.innerHTML = `
    <div class="aw-strip">
      <div class="aw-captions"></div>
      <button class="aw-full-screen" aria-label="Full screen" title="Full screen">
        <svg viewBox="0 0 16 16" aria-hidden="true"><path d="M1 6V1h5M10 1h5v5M15 10v5h-5M6 15H1v-5"/></svg>
      </button>
    </div>
    <div class="aw-picture">
      <canvas role="img"></canvas>
      <svg aria-hidden="true"><g class="aw-marks"></g><g class="aw-overlay"></g></svg>
      <div class="aw-remark"></div>
    </div>
    <div class="aw-spoken aw-numbers"></div>
    <div class="aw-spoken aw-voice" aria-live="polite" aria-atomic="true"></div>`;
  if (model.get("is_interactive")) makeInteractive(model, el);
  const enlarge = el.querySelector(".aw-full-screen");
  Object.assign(enlarge, { hidden: !document.fullscreenEnabled, onclick: () => toggleFullScreen(el) });
  const stops = [showFrames(model, el), reportSurface(model, el)];
  return () => stops.forEach((stop) => stop());
}

export default { render };
