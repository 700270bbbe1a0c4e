// A student's entries in grids. Their one home is the notebook's own metadata, which outlives the
// outputs and the kernel. A record says what was done. Whether that is right is for Python to say.

import { notebookOf } from "./notebook.js";
import { KEY, isSame, isTooNew, store } from "./records.js";

const NO_NOTEBOOK = `This editor cannot store your entries in the notebook. They are lost when this cell is run again.
  To keep them, open the lesson in JupyterLab.`;
const READ_ONLY = "This notebook is read-only, so your entries will be lost. Save a copy of it, and work in that.";
const TOO_NEW = "This notebook's answers have a newer format, so your entries cannot be stored. Upgrade aether-widgets.";
const BLANK = { kind: "prediction", entries: {}, checked: null, tries: [], revealed: false };
const homeless = new WeakMap(); // for each widget, the records that no notebook would take

export class Answers {
  constructor(model) {
    this.model = model;
    this.notebook = notebookOf(model);
  }

  // Why entries cannot be stored, or "" if they can.
  get obstacle() {
    if (!this.notebook) return NO_NOTEBOOK;
    if (isTooNew(this.notebook)) return TOO_NEW;
    return this.model.widget_manager.context.contentsModel.writable === false ? READ_ONLY : "";
  }

  // Saving a copy of a read-only notebook keeps what was entered.
  get isInNotebook() {
    return ["", READ_ONLY].includes(this.obstacle);
  }

  get all() {
    return (this.isInNotebook ? this.notebook.getMetadata(KEY)?.answers : homeless.get(this.model)) ?? {};
  }

  record(name) {
    const record = { ...BLANK, ...this.all[name] };
    return record.entries instanceof Object && Array.isArray(record.tries) ? record : BLANK;
  }

  // Entries count towards the mark only until the answer has been shown.
  check(name) {
    const { entries, tries, revealed } = this.record(name);
    const isNewTry = !revealed && !tries.some((tried) => isSame(tried, entries));
    this.change(name, { checked: entries, tries: isNewTry ? [...tries, entries] : tries });
  }

  change(name, changes) {
    const answers = { ...this.all, [name]: { ...this.record(name), ...changes, time: new Date().toISOString() } };
    if (this.isInNotebook) store(this.notebook, { answers });
    else homeless.set(this.model, answers);
  }
}
