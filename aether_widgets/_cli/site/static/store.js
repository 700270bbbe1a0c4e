// Each student's files, in a database of their own in the browser.
//
// JupyterLite shows a stored file if there is one, and else the published file. This reads and writes
// its database directly, since the front page runs no JupyterLite that could.

import { choose } from "./dialog.js";
import { People } from "./people.js";
import { answersIn, timeOf } from "./records.js";

// The scripts lie in extensions/aether-widgets/static/<digest>/.
export const SITE = new URL("../../../../", import.meta.url).href;
const FILES = "files";

const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export class Store {
  constructor(name) {
    this.name = name;
    this.database = `JupyterLite Storage - ${new URL(SITE).pathname}${name && ` ${name}`}`;
    this.changes = new BroadcastChannel(this.database); // of a `path` that another tab has written, `taken` over or `renamed`
  }

  // JupyterLite may have made the database for its settings, with no table for files yet.
  async open(version) {
    const opening = indexedDB.open(this.database, version);
    const hasTable = () => opening.result.objectStoreNames.contains(FILES);
    opening.onupgradeneeded = () => hasTable() || opening.result.createObjectStore(FILES);
    const database = await resultOf(opening);
    if (hasTable()) return database;
    database.close();
    return this.open(database.version + 1);
  }

  // All of `work` happens, or none of it.
  async transact(work) {
    const database = await this.open();
    const transaction = database.transaction(FILES, "readwrite");
    const ended = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    try {
      return (await Promise.all([work(transaction.objectStore(FILES)), ended]))[0];
    } finally {
      database.close(); // or JupyterLite could not add its own tables
    }
  }

  // As Jupyter's contents models, folders included.
  all() {
    return this.transact((files) => resultOf(files.getAll()));
  }

  get(path) {
    return this.transact((files) => resultOf(files.get(path)));
  }

  // Writes `file`, or deletes for null, but only if the record `seen` is still the stored one.
  // Tabs take turns at a transaction, so nothing can come between the check and the write.
  async replace(path, seen, file) {
    const isDone = await this.transact(async (files) => {
      const present = await resultOf(files.get(path));
      if (present?.last_modified !== seen?.last_modified) return false;
      // The time tells versions apart, so it must move even where the clock has not.
      const time = new Date(Math.max(Date.now(), Date.parse(present?.last_modified) + 1 || 0));
      if (file) files.put(at(path, { ...file, last_modified: time.toISOString() }), path);
      else files.delete(path);
      return true;
    });
    if (isDone) this.changes.postMessage({ path });
    return isDone;
  }

  add(file, path) {
    return this.transact((files) => files.add(at(path, file), path));
  }

  // Keeps a version under a name like "01-spread (earlier).ipynb", and gives that.
  keep(file, remark) {
    return this.transact((files) => putBeside(files, file, remark));
  }

  // The published lesson shows again, and the student's copy stays beside it.
  async setAside(path) {
    const kept = await this.transact(async (files) => {
      const file = await resultOf(files.get(path));
      files.delete(path);
      return putBeside(files, file, "earlier");
    });
    this.changes.postMessage({ path });
    return kept;
  }

  // A file that is brought in gets its name, unless the one here has gone on from it. Gives the names
  // under which the other versions are kept.
  async takeIn(incoming) {
    const kept = await this.transact(async (files) => {
      const [present, kept] = [await resultOf(files.getAll()), []];
      const contents = new Set(present.map(({ path, content }) => JSON.stringify([originalOf(path), content])));
      const isNew = ({ path, content }) => !contents.has(JSON.stringify([originalOf(path), content]));
      for (const file of incoming.filter(isNew)) {
        const ours = await resultOf(files.get(file.path));
        const [later, earlier] = ours && hasGoneOnFrom(ours, file) ? [ours, file] : [file, ours];
        files.put(later, file.path);
        if (earlier) kept.push(await putBeside(files, earlier, "earlier"));
      }
      return kept;
    });
    for (const { path } of incoming) this.changes.postMessage({ path });
    return kept;
  }
}

const at = (path, file) => ({ ...file, path, name: path.split("/").at(-1) });
const originalOf = (path) => path.replace(/ \((earlier|other tab)( \d+)?\)/g, "");

// Not by the files' times, since a lesson that was only just opened is the latest and the emptiest.
function hasGoneOnFrom(ours, theirs) {
  const [here, there] = [ours, theirs].map(({ content }) => (content?.cells && content.metadata ? answersIn(content) : {}));
  const isCovered = ([name, record]) => name in here && timeOf(here[name]) >= timeOf(record);
  return Object.keys(here).length > 0 && Object.entries(there).every(isCovered) && ours.last_modified > theirs.last_modified;
}

async function putBeside(files, file, remark) {
  const taken = await resultOf(files.getAllKeys());
  for (let count = 1; ; count++) {
    const path = originalOf(file.path).replace(/(\.[^./]*)?$/, ` (${remark}${count > 1 ? ` ${count}` : ""})$1`);
    if (!taken.includes(path)) return resultOf(files.add(at(path, file), path));
  }
}

// Or the browser may drop it when its disk is short of room. It has no such request without HTTPS.
export const askToKeepStorage = () => navigator.storage?.persist?.();

export const people = new People(new URL(SITE).pathname, async (name) => {
  askToKeepStorage();
  const files = await new Store(people.nameless.store).all();
  // A lesson that they opened a moment ago has stored nothing yet, and must become theirs.
  if (!files.length) return !people.current?.name;
  const words = `It holds ${files.map(({ path }) => path).join(", ")}. Is that yours, ${name}?`;
  return choose("This browser has work with no name", words, [["It is mine", true], ["It is somebody else's", false]]);
});
