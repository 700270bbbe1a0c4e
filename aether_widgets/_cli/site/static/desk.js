// The front page's part for a student: who is working, their notebooks, and the file that they hand in.

import { choose, element } from "./dialog.js";
import { Store, people } from "./store.js";
import { bringWork, downloadWork } from "./work_file.js";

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
  return `Hand in the file ${await downloadWork(storeOf(person))}.`;
}

async function takeBack({ target }) {
  const [file] = target.files;
  const kept = file && (await bringWork(file).finally(() => (target.value = "")));
  if (kept) return `${file.name} is here now.${kept.length ? ` Other versions are kept as ${kept.join(", ")}.` : ""}`;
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
  people.addEventListener("change", show);
  action(() => {})();
}
