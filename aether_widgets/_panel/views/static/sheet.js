// The boxes and buttons of a prediction. Each keystroke goes straight into the notebook.
//
// The kernel keeps nothing. It is told the records whenever they change, and says in `sheet` which of
// the entries that were last checked are right, and whether the grid has earned its mark.

import { Answers } from "./answers.js";
import { KEY, isSame } from "./records.js";

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const buttonFor = (action, label, style = "") => `<button class="jupyter-button ${style}" data-action="${action}">${label}</button>`;
const LAYOUT = `
  <p class="aw-problem" role="alert"></p>
  <div class="aw-sheet-holder"><table class="aw-quiz"></table></div>
  <p class="aw-verdict" role="status"></p>
  <div class="aw-sheet-buttons">
    ${buttonFor("check", "Check", "mod-primary")}${buttonFor("reveal", "Reveal")}
    ${buttonFor("previous", "Previous step")}${buttonFor("next", "Next step")}
  </div>
  <div class="aw-question" role="alert">
    <p></p>
    <div class="aw-sheet-buttons">${buttonFor("stay", "Keep trying")}${buttonFor("giveUp", "Show the answer")}</div>
  </div>`;
const COSTS = {
  reveal: "If you see the answer now, this grid earns no mark.",
  next: "The next step shows this grid's answer. If you see it now, this grid earns no mark.",
};

// A cell is named by its offsets: "-1,2", or just "2" on a line.
function buildTable(el, { step, rows, digits }) {
  const heading = (scope, offset) => `<th scope="${scope}">${offset.replace("-", "−")}</th>`;
  function box(cell) {
    const name = `Cell (${cell.replace(",", ", ")})`;
    return `<td><input type="text" autocomplete="off" maxlength="2000" data-cell="${cell}"
      aria-label="${name}" title="${name}"></td>`;
  }
  const rowHeading = ([first]) => (first.includes(",") ? heading("row", first.split(",")[0]) : "<td></td>");
  el.querySelector("table").innerHTML = `
    <caption><b>Fill in step ${step + 1}.</b> Leave zeros blank.</caption>
    <thead><tr><td></td>${rows[0].map((cell) => heading("col", cell.split(",").at(-1))).join("")}</tr></thead>
    <tbody>${rows.map((cells) => `<tr>${rowHeading(cells)}${cells.map(box).join("")}</tr>`).join("")}</tbody>`;
  el.style.setProperty("--aw-boxes", rows[0].length);
  el.style.setProperty("--aw-digits", digits);
}

function showMark(input, isRight) {
  input.classList.toggle("aw-right", isRight === true);
  input.classList.toggle("aw-wrong", isRight === false);
  input.setAttribute("aria-invalid", isRight === false);
}

// Left and right move within the text first.
function moveFocus(el, event) {
  const [input, move] = [event.target, MOVES[event.key]];
  const caret = move[1] < 0 ? input.selectionStart : input.value.length - input.selectionEnd;
  if (move[1] && caret > 0) return;
  const offsets = input.dataset.cell.split(",").map(Number);
  const cell = offsets.map((offset, axis) => offset + move.at(axis - offsets.length));
  const next = el.querySelector(`[data-cell="${cell}"]`);
  event.preventDefault();
  next?.focus();
  next?.select();
}

// A screen reader repeats whatever is written again.
function say(part, words) {
  if (part.textContent !== words) part.textContent = words;
}

function verdictOn(record, sheet) {
  if (!record.checked) return "";
  if (!isSame(record.checked, sheet.checked)) return "Checking…";
  const isAsChecked = isSame(record.entries, record.checked);
  const words = isAsChecked ? sheet.verdict : "You have changed a box. Press Check again.";
  if (sheet.isSolved) return isAsChecked && sheet.isRight ? words : `${words} You had it right before, and that counts.`;
  return record.revealed ? `${words} The answer was shown, so this grid earns no mark.` : words;
}

function render({ model, el }) {
  el.innerHTML = LAYOUT;
  const answers = new Answers(model);
  const part = (selector) => el.querySelector(selector);
  const button = (action) => part(`[data-action="${action}"]`);
  const sheet = () => model.get("sheet");
  const record = () => answers.record(sheet().name);
  let layout = null;
  let intent = null; // "reveal" or "next", while it waits for a verdict or for the student's word

  function change(changes) {
    answers.change(sheet().name, changes);
    if (!answers.isInNotebook) report(); // or else the notebook's signal does
  }

  function check() {
    answers.check(sheet().name);
    if (!answers.isInNotebook) report();
  }

  function report() {
    show();
    model.send({ type: "records", answers: answers.all, areStored: answers.isInNotebook });
  }

  // Nothing costs the mark unasked, and entries that are right count without a press of Check.
  function intend(wish) {
    const { entries, revealed } = record();
    intent = wish;
    if (!revealed && Object.keys(entries).length) check();
    else show();
  }

  function fulfil() {
    const wish = intent;
    intent = null;
    if (wish === "reveal" && !record().revealed) change({ revealed: true });
    model.send(wish === "next" ? { type: "go", step: sheet().step + 1 } : { type: "answer", isShown: true });
  }

  const actions = {
    check,
    reveal: () => (sheet().isAnswerShown ? model.send({ type: "answer", isShown: false }) : intend("reveal")),
    next: () => intend("next"),
    previous: () => model.send({ type: "go", step: sheet().step - 1 }),
    stay() {
      button(intent).focus();
      intent = null;
      show();
    },
    giveUp() {
      button(intent).focus();
      change({ revealed: true });
    },
  };

  function show() {
    const [now, { entries, checked, revealed }] = [sheet(), record()];
    if (!isSame(layout, [now.name, now.rows])) {
      [layout, intent] = [[now.name, now.rows], null];
      buildTable(el, now);
    }
    const isJudged = isSame(checked, now.checked);
    if (intent && (now.isSolved || revealed)) fulfil();
    for (const input of el.querySelectorAll("input")) {
      const { cell } = input.dataset;
      if (input.value.trim() !== (entries[cell] ?? "")) input.value = entries[cell] ?? "";
      showMark(input, checked && isJudged && entries[cell] === checked[cell] ? !now.wrong.includes(cell) : undefined);
    }
    say(part(".aw-problem"), answers.obstacle.replace(/\s+/g, " "));
    say(part(".aw-verdict"), verdictOn(record(), now));
    say(part(".aw-question p"), intent && isJudged ? COSTS[intent] : "");
    say(button("reveal"), now.isAnswerShown ? "Hide" : "Reveal");
    part(".aw-problem").hidden = !answers.obstacle;
    part(".aw-question").hidden = !(intent && isJudged);
    button("previous").hidden = !now.hasPrevious;
    button("next").hidden = !now.hasNext;
  }

  el.oninput = ({ target }) => {
    const entries = { ...record().entries, [target.dataset.cell]: target.value.trim() };
    intent = null;
    change({ entries: Object.fromEntries(Object.entries(entries).filter(([, text]) => text)) });
  };
  el.onclick = ({ target }) => actions[target.dataset.action]?.();
  el.onkeydown = (event) => {
    if (!event.target.dataset.cell || event.shiftKey || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter") actions.check();
    else if (event.key in MOVES) moveFocus(el, event);
  };
  const onMetadata = (_, { key }) => key === KEY && report();
  model.on("change:sheet", show);
  answers.notebook?.metadataChanged.connect(onMetadata);
  report();
  return () => {
    model.off("change:sheet", show);
    answers.notebook?.metadataChanged.disconnect(onMetadata);
  };
}

export default { render };
