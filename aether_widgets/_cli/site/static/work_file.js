// The one file that holds all of a student's work: to hand in, or to carry to another computer.

import { choose, element } from "./dialog.js";
import { idsOf, isSameName } from "./people.js";
import { KEY } from "./records.js";
import { Store, askToKeepStorage, people } from "./store.js";

const WORK = { format: "aether-widgets work", version: 1 }; // see docs/formats.md
const LARGEST_FILE_BYTES = 100e6;

// Gives the file's name.
export async function downloadWork(store) {
  const person = people.inStore(store.name);
  const student = person.name ? { name: person.name, id: person.id } : null;
  const files = await store.all();
  for (const stored of files.map(({ content }) => content?.metadata?.[KEY])) {
    if (student && idsOf(person).includes(stored?.student?.id)) stored.student = student;
  }
  const content = new Blob([JSON.stringify({ ...WORK, student, files })], { type: "application/json" });
  const link = element("a", { href: URL.createObjectURL(content), download: `${student?.name ?? "My"} - work.json` });
  link.click();
  return link.download;
}

// Gives the names under which it kept other versions, or undefined if it was cancelled.
export async function bringWork(file) {
  const work = await readWork(file);
  const person = work.student ? await personFor(work.student) : (people.current ?? people.nameless);
  if (!person) return;
  people.become(person);
  askToKeepStorage();
  return new Store(person.store).takeIn(work.files);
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

// Somebody who typed their name here first has two ids, and only they can say so.
async function personFor({ name, id }) {
  const known = people.named.find((person) => idsOf(person).includes(id));
  if (known) return known;
  const namesake = (text) => people.named.find((person) => isSameName(person.name, text));
  const here = namesake(name) ?? people.current;
  if (here?.name) {
    const choices = [["It is the same person", true], ["It is somebody else", false]];
    const isTheSame = await choose(`This is the work of ${name}`, `Is that ${here.name}, who has worked in this browser?`, choices);
    if (isTheSame === undefined) return;
    if (isTheSame) return { ...here, name, id, formerIds: idsOf(here) };
  }
  let freeName = name;
  for (let count = 2; namesake(freeName); count++) freeName = `${name} ${count}`;
  return people.newcomer(freeName, id);
}
