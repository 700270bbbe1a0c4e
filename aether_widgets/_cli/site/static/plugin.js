// The site's JupyterLite extension. The build puts the scripts of JupyterLab's beside these files.

import { choose } from "./dialog.js";
import { showExplorer, tell } from "./explorer.js";
import { Owner } from "./owner.js";
import { pacePrinting } from "./printing.js";
import { guardNames } from "./renaming.js";
import { saveAsItChanges } from "./saving.js";
import { explainStop } from "./stopping.js";
import { SITE, Store, people } from "./store.js";
import { downloadWork } from "./work_file.js";

function keepWork(app, documents, store, Widget) {
  const place = {
    Widget,
    people,
    hasOwnStorage: true,
    person: () => people.inStore(store.name),
    async changePerson({ context }, declined) {
      await context.save();
      const hasChosen = await people.ask(declined);
      if (people.current.store === store.name) return hasChosen;
      location.assign(SITE); // another person has other files
      await new Promise(() => {});
    },
    save: (_, usualSave) => usualSave(),
    async handIn() {
      const words = `It holds all your lessons. Hand in the file ${await downloadWork(store)}.`;
      await choose("Your work is downloaded", words, [["OK", true]]);
    },
  };
  const saved = new WeakSet();
  async function keep(panel, context) {
    await context.ready;
    if (!saved.has(context)) saveAsItChanges(context, app.serviceManager.contents, store);
    saved.add(context);
    if (context.model.cells) new Owner(panel, place);
  }
  for (const kind of ["Notebook", "Editor"]) app.docRegistry.addWidgetExtension(kind, { createNew: (panel) => void keep(panel, panel.context) });
  guardNames(app, documents, store);
}

export async function makePlugin(library) {
  const plugin = { id: "aether-widgets:site", autoStart: true };
  window.aetherSiteUrl = SITE;
  if (document.body.dataset.notebook === "repl") {
    const activate = (app) => void app.started.then(() => showExplorer(app)).catch((error) => tell("failed", error.message));
    return { ...plugin, activate };
  }

  // JupyterLite opens its storage after this, so the person must be known by then.
  while (!people.current) await people.ask();
  people.become(people.current);
  const store = new Store(people.current.store);
  (await library("@jupyterlab/coreutils")).PageConfig.setOption("contentsStorageName", store.database);

  const { Widget } = await library("@lumino/widgets");
  return {
    ...plugin,
    requires: [(await library("@jupyterlab/docmanager")).IDocumentManager],
    activate(app, documents) {
      keepWork(app, documents, store, Widget);
      pacePrinting(app);
      explainStop(app);
    },
  };
}
