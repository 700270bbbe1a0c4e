// Rename, Save As and Upload never discard a notebook, and leave the page at an address that can be reloaded.

import { askForText, choose } from "./dialog.js";

const showsOneFile = () => ["notebooks", "edit"].includes(document.body.dataset.notebook);
const pageAddress = new URL("index.html", location.href);

const addressOf = (path) => new URL(`?path=${encodeURIComponent(path)}`, pageAddress);

export function guardNames(app, documents, store) {
  const { contents } = app.serviceManager;
  const exists = (path) => contents.get(path, { content: false }).then(Boolean, () => false);
  const taken = (path) => `There is already a file called ${path}. Choose another name.`;

  async function requireFree(from, to) {
    if (from !== to && (await exists(to))) throw Object.assign(new Error(taken(to)), { response: { status: 400 } });
  }

  // For the list of files, and below for an open one. Not in `contents`, through which Python replaces files on purpose.
  const renameFile = documents.rename.bind(documents);
  documents.rename = (from, to) => requireFree(from, to).then(() => renameFile(from, to));

  // Other tabs hear of it as if it had happened there, so that an open file follows its name.
  contents.fileChanged.connect((_, change) => {
    const { type, oldValue, newValue, isFromAnotherTab } = change;
    if (isFromAnotherTab) return;
    store.changes.postMessage(type === "rename" ? { renamed: change } : { path: (newValue ?? oldValue).path });
  });
  store.changes.addEventListener("message", ({ data: { renamed } }) => {
    if (renamed) contents.fileChanged.emit({ ...renamed, isFromAnotherTab: true });
  });

  // An upload comes as base 64, unlike a notebook that Python writes.
  const usualSave = contents.save.bind(contents);
  contents.save = async (path, file) => {
    const isUpload = path.endsWith(".ipynb") && file.format === "base64" && (file.chunk ?? 1) === 1;
    const replaced = isUpload && (await store.all()).find((stored) => stored.path === path);
    if (replaced) await store.keep(replaced, "earlier");
    return usualSave(path, file);
  };

  async function saveAs(context) {
    const [, folder, name, suffix] = context.path.match(/^(.*\/)?(.*?)(\.[^.]*)?$/).map((part) => part ?? "");
    const typed = await askForText("Save a copy as", "You will go on working in the copy.", name + suffix);
    if (!typed) return false;
    const path = folder + typed.replace(/[/%]/g, "-") + (typed.endsWith(suffix) ? "" : suffix);
    if (await exists(path)) return (await choose("Nothing was saved", taken(path), [["OK", true]])) && saveAs(context);
    await context.save();
    await store.add({ ...(await contents.get(context.path, { content: true })), writable: true }, path);
    if (showsOneFile()) location.assign(addressOf(path));
    else await app.commands.execute("docmanager:open", { path });
    return true;
  }

  const guarded = new WeakSet();
  function guard(_, context) {
    if (guarded.has(context)) return;
    guarded.add(context);
    const renameOpenFile = context.rename.bind(context);
    const beside = (name) => context.path.replace(/[^/]*$/, () => name);
    context.rename = (name) => requireFree(context.path, beside(name)).then(() => renameOpenFile(name));
    context.saveAs = () => saveAs(context);
    if (!showsOneFile()) return;
    const showAddress = () => history.replaceState(history.state, "", addressOf(context.path));
    context.pathChanged.connect(showAddress);
    // Notebook's own command ends by setting an address that only a server could answer.
    app.commands.commandExecuted.connect((_, { id, result }) => id === "application:rename" && result.then(showAddress));
  }
  app.started.then(() => {
    for (const { name } of app.docRegistry.widgetFactories()) app.docRegistry.addWidgetExtension(name, { createNew: guard });
  });
}
