// The front page's part for a student: who is working, their notebooks, and the file that they hand in.

import { choose, element } from "./dialog.js";
import { Store, askToKeepStorage, people } from "./store.js";

const WORK = { format: "aether-widgets work", version: 1 }; // see docs/formats.md
const LARGEST_FILE_BYTES = 100e6;
const [who, lessons, own, tools, news, picker] = ["who", "lesson-list", "own-list", "tools", "news", "picker"].map((id) => document.getElementById(id));
const stores = {};
const storeOf = (person) => (stores[person.store] ??= watched(new Store(person.store)));

function watched(store) {
  store.changes.onmessage = show;
  return store;
}

// Whatever goes wrong is said, such as a browser that allows no storage.
function action(work) {
  return async (event) => {
    try {
      const outcome = await work(event);
      news.textContent = typeof outcome === "string" ? outcome : "";
      await show();
    } catch (error) {
      news.textContent = `That did not work: ${error.message}`;
    }
  };
}

const button = (label, work, properties) => element("button", { onclick: action(work), ...properties }, label);

function whoIsWorking(person) {
  if (person?.name) {
    const changes = [button("Someone else", () => people.ask(person)), button("Edit name", () => people.respell(person))];
    return [element("h2", {}, `${person.name} is working`), ...changes];
  }
  const carryOn = (known) => button(`Carry on as ${known.name}`, () => people.become(known));
  const others = [button(people.named.length ? "Someone else" : "Give your name", () => people.askForName())];
  if (!person) others.push(button("Work with no name", () => people.become(people.nameless)));
  return [element("h2", {}, person && people.named.length ? "Working with no name" : "Who is working?"), ...people.named.map(carryOn), ...others];
}

async function startAfresh(store, path, title) {
  const words = "Your copy is kept under another name, and is handed in with the rest.";
  if (!(await choose(`Start ${title} afresh?`, words, [["Start afresh", true], ["Cancel", false]]))) return;
  return `Your copy is kept as ${await store.setAside(path)}.`;
}

async function download(person) {
  if (!person.name) await people.askForName();
  const { name, id } = people.current;
  const files = await storeOf(person).all();
  const student = name && people.current.store === person.store ? { name, id } : null;
  const content = new Blob([JSON.stringify({ ...WORK, student, files })], { type: "application/json" });
  const link = element("a", { href: URL.createObjectURL(content), download: `${student?.name ?? "My"} - work.json` });
  link.click();
  return `Hand in the file ${link.download}.`;
}

async function readWork(file) {
  if (file.size > LARGEST_FILE_BYTES) throw new Error(`${file.name} has more than ${LARGEST_FILE_BYTES / 1e6} MB.`);
  const work = await new Response(file).json().catch(() => null);
  if (work?.format !== WORK.format) throw new Error(`${file.name} does not come from "Download my work", or it is cut short.`);
  if (work.version !== WORK.version) throw new Error(`${file.name} comes from a newer site than this one.`);
  const isSound = Array.isArray(work.files) && work.files.every((part) => typeof part?.path === "string");
  if (!isSound || (work.student && typeof work.student.name !== "string")) throw new Error(`${file.name} is damaged.`);
  return work;
}

async function takeBack({ target }) {
  const [file] = target.files;
  if (!file) return;
  const work = await readWork(file).finally(() => (target.value = ""));
  const person = work.student ? people.known(work.student) : (people.current ?? people.nameless);
  people.become(person);
  askToKeepStorage();
  const kept = await storeOf(person).takeIn(work.files);
  return `${file.name} is here now.${kept.length ? ` Older versions are kept as ${kept.join(", ")}.` : ""}`;
}

async function show() {
  const person = people.current;
  const files = person ? await storeOf(person).all() : [];
  const notebooks = new Set(files.filter(({ type }) => type === "notebook").map(({ path }) => path));
  who.replaceChildren(...whoIsWorking(person));
  for (const lesson of lessons.querySelectorAll("li")) {
    const [{ path }, link] = [lesson.dataset, lesson.querySelector("a")];
    const afresh = button("Start afresh", () => startAfresh(storeOf(person), path, link.text), { ariaLabel: `Start afresh: ${link.text}` });
    lesson.replaceChildren(link, notebooks.delete(path) ? afresh : "");
  }
  const linkTo = (path) => element("a", { href: `notebooks/index.html?path=${encodeURIComponent(path)}`, target: "_blank", rel: "opener" }, path);
  own.replaceChildren(...[...notebooks].map((path) => element("li", {}, linkTo(path))));
  own.parentElement.hidden = !notebooks.size;
  tools.replaceChildren(files.length ? button("Download my work", () => download(person)) : "", button("Bring my work here", () => picker.click()));
}

if (window.parent === window) {
  picker.onchange = action(takeBack);
  window.addEventListener("storage", show);
  action(() => {})();
}
