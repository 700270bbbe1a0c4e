// Who has worked in this browser, and who is working in this tab. There are no passwords.
//
// A person has a `name`, an `id` that tells two of one name apart when they are marked, and the name
// of the `store` in which a site keeps their files. Working with no name is a person with a blank one.
// Somebody who gave their name in two browsers, and then joined their work, also has `formerIds`.

import { askForText, choose } from "./dialog.js";

const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("");

export const idsOf = ({ id, formerIds = [] }) => [id, ...formerIds];
export const isSameName = (a, b) => a.toLowerCase() === b.toLowerCase();
export const isSamePerson = (person, { name, id = undefined }) => idsOf(person).includes(id) || isSameName(person.name, name);

export class People extends EventTarget {
  // `ownsNamelessWork` is asked about each new name. It gives undefined if that is cancelled.
  /** @param {(name: string) => Promise<boolean | undefined>} ownsNamelessWork */
  constructor(place, ownsNamelessWork = async () => false) {
    super();
    this.key = `aether-widgets people in ${place}`;
    this.ownsNamelessWork = ownsNamelessWork;
    window.addEventListener("storage", ({ key }) => key === this.key && this.dispatchEvent(new Event("change")));
  }

  // The latest to work comes first.
  get named() {
    return JSON.parse(localStorage.getItem(this.key)) ?? [];
  }

  // The store "" is where a site kept everything before it knew names. Whoever claims it keeps it.
  get nameless() {
    let store = "";
    while (this.named.some((person) => person.store === store)) store += "+";
    return { name: "", id: "", store };
  }

  // Undefined until somebody has said, in a browser that knows names.
  get current() {
    const store = sessionStorage.getItem(this.key);
    return store === null && this.named.length ? undefined : this.inStore(store);
  }

  inStore(store) {
    return this.named.find((person) => person.store === store) ?? this.nameless;
  }

  // A person who is known under this name or id, or else a new one.
  known({ name, id }) {
    return this.named.find((person) => isSamePerson(person, { name, id })) ?? { name, id, store: id };
  }

  // Undefined if they cancel.
  async newcomer(name, id = newId()) {
    const isTheirs = await this.ownsNamelessWork(name);
    if (isTheirs !== undefined) return { name, id, store: isTheirs ? this.nameless.store : id };
  }

  become(person) {
    if (person.name) {
      const others = this.named.filter(({ store }) => store !== person.store);
      localStorage.setItem(this.key, JSON.stringify([person, ...others]));
    }
    sessionStorage.setItem(this.key, person.store);
    this.dispatchEvent(new Event("change"));
    return true;
  }

  // `declined` is a person whom they have just said that they are not. True if somebody was chosen.
  async ask(declined) {
    const [{ current }, offered] = [this, this.named.filter((person) => !declined || !isSamePerson(person, declined))];
    if (!offered.length) return this.askForName();
    const respelling = [`Correct the spelling of ${current?.name}`, () => this.respell(current)];
    const choice = await choose("Who is working?", "Your name keeps your work apart from other people's.", [
      ...offered.map((person) => [`Carry on as ${person.name}`, () => this.become(person)]),
      ["Someone else", () => this.askForName()],
      ...(declined ? [] : [current?.name ? respelling : ["Work with no name", () => this.become(this.nameless)]]),
    ]);
    return choice?.();
  }

  async askForName() {
    const name = await askForText("Your name", "Write your full name, as your teacher knows it. Your notebooks will carry it.");
    if (!name) return;
    const namesake = this.named.find((person) => isSameName(person.name, name));
    if (!namesake) {
      const person = await this.newcomer(name);
      return person && this.become(person);
    }
    const words = "If you are somebody else, add an initial or a number to your name.";
    const choices = [[`Carry on as ${namesake.name}`, () => this.become(namesake)], ["I am somebody else", () => this.askForName()]];
    return (await choose(`${namesake.name} has worked here before`, words, choices))?.();
  }

  async respell(person, words = "This is not for another person: they would get your work.") {
    const name = await askForText("Your name", words, person.name);
    if (!name) return;
    const isTaken = this.named.some((other) => other.id !== person.id && isSameName(other.name, name));
    return isTaken ? this.respell(person, `Somebody else here is called ${name}.`) : this.become({ ...person, name });
  }
}
