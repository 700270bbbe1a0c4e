// The JupyterLab extension: names on lessons, and a copy for each student.

import { Copies } from "./copies.js";
import { choose } from "./dialog.js";
import { Owner } from "./owner.js";
import { People } from "./people.js";

const NARROW_PX = 900;

export async function makePlugin(library) {
  const { Widget } = await library("@lumino/widgets");
  const people = new People("JupyterLab");

  function placeIn(app) {
    const copies = new Copies(app);
    return {
      Widget,
      people,
      hasOwnStorage: false,
      person: () => people.current,
      changePerson: (_, declined) => people.ask(declined),
      openOwnCopy: (lesson) => copies.openOwn(lesson),
      save: (lesson, usualSave) => copies.saveUnlessOvertaken(lesson, usualSave),
      async handIn({ context }) {
        await context.download();
        await choose("Your work is downloaded", `Hand in the file ${context.contentsModel.name}.`, [["OK", true]]);
      },
    };
  }

  return {
    id: "aether-widgets:owner",
    autoStart: true,
    activate(app) {
      const place = placeIn(app);
      // On a phone the file browser would leave the lesson a narrow strip.
      app.restored.then(() => innerWidth < NARROW_PX && app.shell.collapseLeft?.());
      app.docRegistry.addWidgetExtension("Notebook", {
        createNew: (panel, context) => void context.ready.then(() => new Owner(panel, place)),
      });
    },
  };
}
