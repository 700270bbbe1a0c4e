// A student's entries. Their one home is the notebook's own metadata, which outlives the outputs and
// the kernel. docs/formats.md describes the records.

import { METADATA_KEY, notebookOf } from "./notebook.js";

const VERSION = 2;
const NO_NOTEBOOK = `This editor cannot store your entries in the notebook. They are lost when this cell is run again.
  To keep them, open the lesson in JupyterLab.`;
const READ_ONLY = "This notebook is read-only, so your entries will be lost. Save a copy of it, and work in that.";
const TOO_NEW = "This notebook's answers have a newer format, so your entries cannot be stored. Upgrade aether-widgets.";
const BLANK = { kind: "prediction", entries: {}, checked: null, revealed: false, solved: false };
const homeless = new WeakMap(); // for each widget, the records that no notebook would take

export class Answers {
  constructor(model) {
    this.model = model;
    this.notebook = notebookOf(model);
  }

  // Why entries cannot be stored, or "" if they can.
  get obstacle() {
    if (!this.notebook) return NO_NOTEBOOK;
    if (this.notebook.getMetadata(METADATA_KEY)?.version > VERSION) return TOO_NEW;
    return this.model.widget_manager.context.contentsModel.writable === false ? READ_ONLY : "";
  }

  // Saving a copy of a read-only notebook keeps what was entered.
  get isInNotebook() {
    return ["", READ_ONLY].includes(this.obstacle);
  }

  get all() {
    return (this.isInNotebook ? this.notebook.getMetadata(METADATA_KEY)?.answers : homeless.get(this.model)) ?? {};
  }

  record(name) {
    const record = { ...BLANK, ...this.all[name] };
    return record.entries instanceof Object ? record : BLANK;
  }

  change(name, changes) {
    const { entries, checked, revealed, solved } = { ...this.record(name), ...changes };
    const answers = { ...this.all, [name]: { ...BLANK, entries, checked, revealed, solved, time: new Date().toISOString() } };
    if (!this.isInNotebook) homeless.set(this.model, answers);
    else this.notebook.setMetadata(METADATA_KEY, { ...this.notebook.getMetadata(METADATA_KEY), version: VERSION, answers });
  }
}
