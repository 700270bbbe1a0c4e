// A button does what it said when it was pressed, though the run may have stopped since.

export function buttonListeners(model, panelOf) {
  const playButtonOf = (event) => panelOf(event) && event.target.closest?.(".aw-play, .aw-reverse");
  const saysPause = (button) => Boolean(button.querySelector(".fa-pause"));
  let saidPause = null; // when the pointer went down. A key acts at once.

  function click(event) {
    const button = playButtonOf(event);
    if (button) {
      event.stopPropagation();
      const direction = button.matches(".aw-play") ? 1 : -1;
      model.send({ type: "play", direction, pauses: event.detail ? saidPause : saysPause(button) });
    } else if (panelOf(event) && event.target.closest?.(".aw-activity button")) {
      panelOf(event).querySelector(".aw-play")?.focus({ preventScroll: true }); // Cancel is about to go
    }
  }

  // The slider's own End key goes to the end that it had at first.
  function keydown(event) {
    if (event.key !== "End" || !panelOf(event) || !event.target.matches(".aw-slider .noUi-handle")) return;
    event.preventDefault();
    event.stopPropagation();
    const { max } = event.target.closest(".noUi-target").noUiSlider.options.range;
    model.send({ type: "scrub", step: Math.round(max), held: false });
  }

  function pointerdown(event) {
    const button = playButtonOf(event);
    if (button) saidPause = saysPause(button);
  }

  return { click, keydown, pointerdown };
}
