// Turns the mouse, a finger and the keys on the picture into messages.

const POINTER_INTERVAL_MS = 60;
const CLICK_SLIP_PX = 12; // a hand moves this far in a click, and a finger further
const TAP_SLIP_PX = 20;
const MOVING_KEYS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Home", "End"];
const PICTURE_KEYS = [...MOVING_KEYS, "Enter", "Escape", " ", ",", ".", "+", "=", "-", "0"];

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

// The middle of the place that is nearest to these fractions of the picture. See hexagons.py.
function hexagonAt(across, down, { top, rows, columns }) {
  const [rowHeight, tip] = [Math.sqrt(3) / 2, 1 / Math.sqrt(3)];
  const [x, y] = [across * (columns + 0.5), down * ((rows - 1) * rowHeight + 2 * tip) - tip];
  const [above, below] = [0, 1].map((further) => {
    const row = Math.floor(y / rowHeight) + further;
    const shift = ((top + row) & 1) / 2;
    const column = Math.floor(x - shift) + 0.5;
    return { place: [row + 0.5, column], distance: Math.hypot(x - shift - column, y - row * rowHeight) };
  });
  return (below.distance < above.distance ? below : above).place;
}

export function followPointer(model, picture, canvas) {
  const send = (message) => model.send(message);
  const [sendHover, sendDrag] = [throttled(send), throttled(send)];
  let press = null;

  function pixelOf(event) {
    const bounds = canvas.getBoundingClientRect();
    const scale = canvas.width / bounds.width;
    return [(event.clientX - bounds.left) * scale, (event.clientY - bounds.top) * scale];
  }

  // In rows and columns from the top left corner of the cells
  function placeOf(event, frame) {
    const [x, y] = pixelOf(event);
    const [left, top, width, height] = frame.tiles[0].place;
    if (frame.is_hexagonal) return hexagonAt((x - left) / width, (y - top) / height, frame.window);
    return [((y - top) * frame.window.rows) / height, ((x - left) * frame.window.columns) / width];
  }

  // The numbers on the two axes, which mean the same cell whatever window the kernel has by then
  function axisNumbers(place, { top, left, rows, columns, stride }) {
    const [row, column] = place.map(Math.floor);
    const isInside = row >= 0 && row < rows && column >= 0 && column < columns;
    return isInside ? [top + row * stride, left + column] : null;
  }

  function paint(stroke, event) {
    const frame = model.get("frame");
    const hasMovedUnderBrush = JSON.stringify(frame.window) !== JSON.stringify(stroke.frame.window);
    if (hasMovedUnderBrush && !hasSlipped(stroke, event)) return;
    const to = placeOf(event, frame);
    const from = hasMovedUnderBrush ? to : stroke.last;
    const count = Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1])) || 1;
    for (let i = 1; i <= count; i++) {
      const place = from.map((start, axis) => start + ((to[axis] - start) * i) / count);
      stroke.places.push(axisNumbers(place, frame.window));
    }
    Object.assign(stroke, { frame, last: to });
    if (!stroke.places.some(Boolean)) return;
    sendDrag(() => {
      const first = !stroke.isBegun;
      stroke.isBegun = true;
      return { type: "paint", places: stroke.places.splice(0).filter(Boolean), first };
    });
  }

  function hasSlipped(drag, event) {
    const distance = Math.hypot(event.clientX - drag.event.clientX, event.clientY - drag.event.clientY);
    return distance > (event.pointerType === "touch" ? TAP_SLIP_PX : CLICK_SLIP_PX);
  }

  // A press stays a click until it has gone both beyond a slip and as far as another cell.
  function pan(drag, event) {
    const by = placeOf(event, drag.frame).map((now, axis) => Math.round(drag.at[axis] - now));
    drag.isPan ||= hasSlipped(drag, event) && by.some(Boolean);
    if (drag.isPan) sendDrag(() => ({ type: "pan", window: drag.frame.window, by }));
  }

  picture.onpointerdown = (event) => {
    if (event.button || !event.isPrimary) return;
    picture.setPointerCapture(event.pointerId);
    const frame = model.get("frame");
    const at = placeOf(event, frame);
    press = { event, frame, at, last: at, places: [] };
    if (model.get("is_painting")) paint(press, event);
  };
  picture.onpointermove = (event) => {
    if (!event.isPrimary) return;
    const at = pixelOf(event);
    sendHover(() => ({ type: "hover", at }));
    if (press && model.get("is_painting")) paint(press, event);
    else if (press) pan(press, event);
  };
  picture.onpointerup = () => {
    if (press && !press.isPan && !model.get("is_painting")) {
      send({ type: "click", at: axisNumbers(press.at, press.frame.window) });
    }
    press = null;
  };
  picture.onpointercancel = () => (press = null);
  picture.onpointerleave = () => sendHover(() => ({ type: "hover", at: null }));

  function zoom(event) {
    if (!event.ctrlKey && !event.metaKey) return; // the plain wheel scrolls the notebook
    event.preventDefault();
    sendDrag(() => ({ type: "zoom", closer: event.deltaY < 0, place: placeOf(event, model.get("frame")) }));
  }
  picture.addEventListener("wheel", zoom, { passive: false });

  picture.onkeydown = (event) => {
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (isModified || (event.shiftKey && event.key === "Enter") || !PICTURE_KEYS.includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    send({ type: "key", key: event.key });
  };
}
