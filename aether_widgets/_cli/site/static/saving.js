// Saves a student's work in the browser as it is done, and never over a version that it has not seen.
//
// One tab writes a file: the last to open it. Any other is told so, and waits until it is chosen again.
// Should a file change all the same while a tab has unsaved work, both versions are kept.
//
// A lesson follows the teacher's updates for just as long as the browser holds no copy of it, so
// nothing is saved until something has been done in it.

import { choose, element } from "./dialog.js";
import { isSame, outlineOf, ownerOf, textOf, workIn } from "./records.js";
import { SITE, askToKeepStorage } from "./store.js";

const SAVING_DELAY_MS = 300;
const NOTICE_STYLE = `position: fixed; inset: auto 1rem 1rem auto; z-index: 9999; max-width: 24rem; padding: 0.7rem 1rem;
  border: 1px solid #80828a; border-left: 4px solid #f59e0b; background: var(--jp-layout-color1); color: var(--jp-ui-font-color1);
  font: 15px/1.4 system-ui, sans-serif`;

// What JupyterLab writes merely because a notebook was opened is no part of its state.
function stateOf(content) {
  if (typeof content === "string") return { work: content.replaceAll("\r\n", "\n") };
  const said = ({ data, text, evalue }) => [data?.["text/plain"] ?? text ?? evalue ?? "", data?.["text/html"] ?? ""].map(textOf);
  const outputs = content.cells.map((cell) => [cell.execution_count ?? null, (cell.outputs ?? []).map(said)]);
  return { work: workIn(content), owner: ownerOf(content), outputs };
}

async function publishedState(path, isNotebook) {
  try {
    const response = await fetch(new URL(`files/${path.split("/").map(encodeURIComponent).join("/")}`, SITE));
    return response.ok ? stateOf(await (isNotebook ? response.json() : response.text())) : null;
  } catch {
    return null;
  }
}

// It takes no focus, since the student is typing.
function announce(words) {
  const dismiss = element("button", { onclick: () => notice.remove() }, "OK");
  const notice = element("div", { role: "alert", style: NOTICE_STYLE }, words, " ", dismiss);
  document.body.append(notice);
}

export function saveAsItChanges(context, contents, store) {
  const { model } = context;
  const [isNotebook, publishedPath] = [Boolean(model.cells), context.path];
  const format = isNotebook ? "json" : "text";
  const contentHere = () => (isNotebook ? model.toJSON() : model.toString());
  const workHere = () => (isNotebook ? workIn(outlineOf(model)) : stateOf(model.toString()).work);
  let synced = stateOf(contentHere()); // what was stored when this tab last looked
  let [isWriter, hasFailed] = [true, false];
  let [timer, queue] = [null, publishedState(publishedPath, isNotebook)];
  const published = queue;
  const isPublished = async (state) => context.path === publishedPath && isSame(state, await published);
  const inTurn = (task) => (queue = queue.then(task, task));

  // Shows what is stored, or else keeps that beside the work here. Gives the record that it saw.
  async function catchUp() {
    const record = await store.get(context.path);
    const read = () => contents.get(context.path, { content: true, format }).catch(() => null);
    const file = record?.format === format ? record : await read(); // the published one, or an upload
    const stored = file && stateOf(file.content);
    if (!stored || isSame(stored, synced)) return record;
    if (isSame(workHere(), synced.work)) {
      if (isNotebook) model.fromJSON(file.content);
      else model.fromString(file.content);
      model.dirty = false;
    } else if (!isSame(stored.work, synced.work) && !(await isPublished(stored))) {
      announce(`This file was changed in another tab. That version is kept as ${await store.keep(file, "other tab")}.`);
    }
    synced = stored;
    return record;
  }

  // False if another tab has written since `seen`.
  async function writeOver(seen) {
    const content = contentHere();
    const size = new Blob([isNotebook ? JSON.stringify(content) : content]).size;
    const state = stateOf(content);
    // Ctrl+S must not cut a lesson off from updates.
    const file = (await isPublished(state)) ? null : { ...context.contentsModel, writable: true, format, content, size };
    if (!(await store.replace(context.path, seen, file))) return false;
    synced = state;
    model.dirty = !isSame(stateOf(contentHere()), synced); // typed while it was being saved
    if (file) askToKeepStorage();
    return true;
  }

  async function save() {
    if (!isWriter || context.isDisposed) return;
    try {
      while (!(await writeOver(await catchUp())));
      hasFailed = false;
    } catch (error) {
      if (!hasFailed) announce(`This browser could not save your work (${error.name}). Keep it with File > Download.`);
      hasFailed = true;
      throw error;
    }
  }

  async function saveIfChanged() {
    clearTimeout(timer);
    timer = null;
    if (model.dirty && !context.isDisposed) await context.save();
  }

  function takeOver() {
    isWriter = true;
    store.changes.postMessage({ taken: context.path });
    inTurn(catchUp).then(saveIfChanged);
  }

  async function giveWay() {
    await saveIfChanged();
    if (!isWriter) return;
    isWriter = false;
    await choose(`${context.path} is open in another tab`, "Your work is saved, and goes on there.", [["Work here instead", true]]);
    takeOver();
  }

  const saveSoon = () => void (timer ??= setTimeout(saveIfChanged, SAVING_DELAY_MS));
  context.save = () => inTurn(save);
  model.contentChanged.connect(saveSoon);
  model.stateChanged.connect(saveSoon);
  model.metadataChanged?.connect(() => setTimeout(saveIfChanged)); // a keystroke in a grid
  document.addEventListener("visibilitychange", saveIfChanged);
  window.addEventListener("beforeunload", saveIfChanged);
  store.changes.addEventListener("message", ({ data: { taken, path } }) => {
    if (context.isDisposed || !isWriter) return;
    if (taken === context.path) giveWay();
    if (path === context.path) inTurn(catchUp).then(saveIfChanged);
  });
  takeOver();
}
