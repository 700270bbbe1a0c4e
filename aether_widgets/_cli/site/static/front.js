// The front page's progress bar, until the explorer in its frame is live.

const STAGES = {
  page: { from: 5, to: 20, text: "Starting the explorer…" },
  python: { from: 20, to: 70, text: "Loading Python. The first visit takes longest." },
  drawing: { from: 70, to: 99, text: "Drawing the first picture…" },
};
const PATIENCE_MS = 60000;
const TICK_MS = 250;
const [frame, bar] = [document.querySelector("iframe"), document.querySelector("progress")];
const [waiting, status] = [document.getElementById("waiting"), document.querySelector("[role=status]")];
let stage = STAGES.page;

// Nothing reports how far a stage is, so the bar approaches that stage's end.
const ticking = setInterval(() => (bar.value += (stage.to - bar.value) / 25), TICK_MS);
const patience = setTimeout(() => {
  status.textContent = "This is taking a long time. If nothing comes, check your connection and reload the page.";
}, PATIENCE_MS);

function stopWaiting(problem) {
  clearInterval(ticking);
  clearTimeout(patience);
  bar.hidden = true;
  status.textContent = problem ?? "";
  waiting.hidden = !problem;
  frame.inert = Boolean(problem);
}

window.addEventListener("message", ({ source, data }) => {
  if (source !== frame.contentWindow) return;
  if (data.stage === "live") stopWaiting();
  if (data.stage === "failed") stopWaiting(`The explorer could not start: ${data.detail}. Reload the page to try again.`);
  if (data.stage in STAGES) {
    stage = STAGES[data.stage];
    bar.value = Math.max(bar.value, stage.from);
    status.textContent = stage.text;
  }
});

document.body.classList.toggle("embedded", window.parent !== window);
if (location.protocol === "file:") {
  stopWaiting("This site must come from a web server. Publish it, or add --serve to the command that built it.");
} else {
  // An empty fragment would scroll this page, and any around it, to the frame.
  frame.src = `repl/index.html#${location.search || "?"}`;
}
