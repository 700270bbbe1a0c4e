// A slider sends one position for each round trip, which is 17 a second at best. This keeps a few
// on their way at once, and takes each frame as the answer to one.
//
// It hooks the slider's noUiSlider object, which ipywidgets does not promise. Without the hook the
// picture changes only when the slider is let go, and a browser test fails.

const SCRUBS_IN_FLIGHT = 3;
const SCRUB_PATIENCE_MS = 500; // a far step takes long

export function makeScrubber(model) {
  let [waiting, unanswered, timer] = [null, 0, null];

  function flush() {
    if (waiting === null || unanswered >= SCRUBS_IN_FLIGHT) return;
    model.send({ type: "scrub", step: waiting, held: true });
    [waiting, unanswered] = [null, unanswered + 1];
    clearTimeout(timer);
    timer = setTimeout(() => answer(SCRUBS_IN_FLIGHT), SCRUB_PATIENCE_MS);
  }

  function answer(count) {
    unanswered = Math.max(0, unanswered - count);
    flush();
  }

  function attach(panel) {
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
  }

  return { attach, frameArrived: () => answer(1) };
}
