// In JupyterLab, students who share a computer share its folder. Each has their own copy of a lesson.

import { choose } from "./dialog.js";
import { isSamePerson } from "./people.js";
import { KEY, ownerOf, stamped } from "./records.js";

const stemOf = (path) => path.replace(/( \([^/]*\))?\.ipynb$/, "");

export class Copies {
  constructor(app) {
    this.app = app;
    this.contents = app.serviceManager.contents;
  }

  // Their own copy if they have one, or else a new one of the lesson as it was handed out.
  async openOwn({ panel, context, model, person: { name, id } }) {
    const content = model.toJSON();
    const cells = content.metadata[KEY].handed_out;
    const own = await this.ownPath(context.path, { name, id });
    if (own) return this.showInstead(panel, own);
    if (!cells) {
      const words = "This notebook does not record how it began. Ask your teacher for the lesson as it was handed out.";
      return choose("No blank copy can be made", words, [["OK", true]]);
    }
    const metadata = { ...content.metadata, [KEY]: stamped({ student: { name, id }, handed_out: cells }) };
    delete metadata.widgets; // the state of the last person's panels
    await this.showInstead(panel, await this.saveBeside(context.path, name, { ...content, cells, metadata }));
  }

  // Never over a version that this tab has not seen, such as that of somebody who began at the same time.
  async saveUnlessOvertaken({ panel, context, model, person, isLesson, isChanged }, usualSave) {
    const seen = context.contentsModel;
    const present = isLesson && (await this.contents.get(context.path, { content: false, hash: true }).catch(() => null));
    const mark = seen.hash && present?.hash ? "hash" : "last_modified";
    if (!present || present[mark] === seen[mark]) return usualSave();
    if (!isChanged) return context.revert();
    const path = await this.saveBeside(context.path, person.name || "no name", model.toJSON());
    await this.showInstead(panel, path);
    choose("This lesson was changed elsewhere", `Nothing is lost. Your work goes on in a copy: ${path}`, [["OK", true]]);
  }

  async pathsBeside(path) {
    const { content: files } = await this.contents.get(path.replace(/\/?[^/]*$/, ""), { content: true });
    return files.map((file) => file.path).filter((other) => other.endsWith(".ipynb") && stemOf(other) === stemOf(path));
  }

  // By its owner and not by its name, since a student may have corrected their spelling.
  async ownPath(lesson, person) {
    for (const path of await this.pathsBeside(lesson)) {
      const file = await this.contents.get(path, { content: true, type: "notebook" }).catch(() => null);
      const owner = file && ownerOf(file.content);
      if (owner && isSamePerson(person, owner)) return path;
    }
  }

  async saveBeside(lesson, name, content) {
    const taken = (await this.pathsBeside(lesson)).map((path) => path.toLowerCase());
    const pathOf = (count) => `${stemOf(lesson)} (${name.replace(/[\\/:*?"<>|%#]/g, "")}${count > 1 ? ` ${count}` : ""}).ipynb`;
    let count = 1;
    while (taken.includes(pathOf(count).toLowerCase())) count++;
    await this.contents.save(pathOf(count), { type: "notebook", format: "json", content });
    return pathOf(count);
  }

  async showInstead(panel, path) {
    await this.app.commands.execute("docmanager:open", { path });
    panel.dispose();
  }
}
