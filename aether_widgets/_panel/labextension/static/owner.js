// A lesson holds one person's work, and carries their name from the first change on.
//
// For anybody else it is only shown: nothing is saved, and a banner offers what they can do instead.
// If they change it all the same, they are asked, and unless it turns out to be theirs it is put back.

import { choose, element } from "./dialog.js";
import { idsOf, isSamePerson } from "./people.js";
import { KEY, answersIn, hasAnswers, isSame, outlineOf, ownerOf, store, workIn } from "./records.js";

const TOOL_STYLE = `max-width: 14em; height: 24px; margin: auto 0 auto 6px; padding: 0 10px; overflow: hidden; border: 1px solid #80828a;
  border-radius: 12px; background: none; color: var(--jp-ui-font-color1); font-size: var(--jp-ui-font-size1);
  text-overflow: ellipsis; white-space: nowrap; cursor: pointer`;
const BANNER_STYLE = `position: absolute; inset: auto 0 0; z-index: 9; padding: 0.5rem 1rem; border-top: 4px solid #f59e0b;
  background: var(--jp-layout-color1); color: var(--jp-ui-font-color1); font: 15px/2 system-ui, sans-serif`;
const CHOICE_STYLE = "min-height: 36px; margin-left: 0.6em; font: inherit; cursor: pointer";
const NOT_SAVED = "Nothing that you do here is saved.";

const hasWork = (content) => hasAnswers(content) || Boolean(ownerOf(content) ?? content.metadata[KEY]?.handed_out);
const isLesson = (content) => hasWork(content) || content.cells.some(({ metadata }) => metadata[KEY]);
const unrun = (cell) => (cell.cell_type === "code" ? { ...cell, outputs: [], execution_count: null } : cell);

let isAsking = false; // one question at a time, however many lessons are open

// `place` holds what differs between JupyterLab and a site: see their plugin.js.
export class Owner {
  constructor(panel, place) {
    this.panel = panel;
    this.place = place;
    this.context = panel.context;
    this.model = panel.context.model;
    this.person = place.person();
    this.noteWhatIsSaved();
    // Nameless work that was here already may be anybody's, unless the storage is one person's.
    this.isNamelessWorkTheirs = place.hasOwnStorage || !hasWork(outlineOf(this.model));
    this.addTools();
    this.guardSaving();

    const updateSoon = () => queueMicrotask(() => this.update()); // once a revert, say, is complete
    const followPerson = () => this.followPerson();
    this.model.contentChanged.connect(updateSoon);
    this.model.stateChanged.connect(updateSoon);
    place.people.addEventListener("change", followPerson);
    panel.disposed.connect(() => place.people.removeEventListener("change", followPerson));
    this.update();
  }

  addTools() {
    const tool = (className, title, onclick) => element("button", { className, style: TOOL_STYLE, title, onclick });
    this.nameButton = tool("aw-owner", "Who is working?", () => this.ask(() => this.changePerson()));
    this.handInButton = tool("aw-hand-in", "Download the file that you hand in", () => this.ask(() => this.handIn()));
    this.handInButton.textContent = "Hand in";
    this.tools = new this.place.Widget({ node: element("div", {}, this.nameButton, this.handInButton) });
    this.banner = element("div", { className: "aw-banner", role: "status", style: BANNER_STYLE, hidden: true });
    this.panel.node.append(this.banner);
  }

  guardSaving() {
    const usualSave = this.context.save.bind(this.context);
    let queue = Promise.resolve();
    const save = () => (this.context.isDisposed || this.obstacleFor(this.person) ? undefined : this.place.save(this, usualSave));
    this.context.save = () => (queue = queue.then(save, save));
  }

  noteWhatIsSaved() {
    const content = outlineOf(this.model);
    this.savedWork = workIn(content);
    if (!hasWork(content)) this.handedOut = this.model.toJSON().cells.map(unrun);
  }

  get isLesson() {
    return isLesson(outlineOf(this.model));
  }

  get isChanged() {
    return !isSame(workIn(outlineOf(this.model)), this.savedWork);
  }

  // Why `person` may not write here, and what they can do. Undefined if they may.
  obstacleFor(person) {
    const [content, { place }] = [outlineOf(this.model), this];
    const owner = ownerOf(content);
    const copy = person?.name && !place.hasOwnStorage ? [[`Open a copy for ${person.name}`, () => place.openOwnCopy(this)]] : [];
    if (owner && !(person?.name && isSamePerson(person, owner))) {
      // On a site, that student's own files are elsewhere.
      const carryOn = place.hasOwnStorage ? [] : [[`Carry on as ${owner.name}`, () => place.people.become(place.people.known(owner))]];
      const someoneElse = ["Someone else", () => this.changePerson(owner)];
      return { title: `This notebook holds the work of ${owner.name}`, choices: [...copy, ...carryOn, someoneElse] };
    }
    if (!person && isLesson(content)) {
      return { title: "Nobody has said who is working", choices: [["Say who is working", () => this.changePerson()]] };
    }
    if (person?.name && !owner && !this.isNamelessWorkTheirs) {
      const claim = () => (this.isNamelessWorkTheirs = true);
      return { title: "This notebook holds work with no name", choices: [...copy, [`It is the work of ${person.name}`, claim]] };
    }
  }

  update() {
    if (this.context.isDisposed) return;
    if (!this.model.dirty) this.noteWhatIsSaved();
    const [content, obstacle] = [outlineOf(this.model), this.obstacleFor(this.person)];
    if (!isLesson(content)) return;
    if (!this.tools.parent) this.panel.toolbar.insertItem(1, "owner", this.tools);
    this.nameButton.textContent = ownerOf(content)?.name || this.person?.name || "Add your name";
    this.handInButton.hidden = Boolean(obstacle);
    this.showBanner(obstacle);
    if (!obstacle) this.record(content);
    else if (this.isChanged) this.ask(() => this.offerOrUndo(obstacle));
    else this.model.dirty = false;
  }

  // Brings the notebook's own metadata up to date, so that nothing depends on its outputs.
  record(content) {
    if (!this.isChanged && !hasWork(content)) return;
    const [stored, { name, id }] = [content.metadata[KEY] ?? {}, this.person];
    const due = { ...stored, answers: answersIn(content) };
    if (this.handedOut) due.handed_out ??= this.handedOut;
    // The same name from another browser keeps the id that the notebook has.
    if (name && (!stored.student || idsOf(this.person).includes(stored.student.id))) due.student = { name, id };
    if (isSame(due, stored)) return;
    store(this.model, due);
    if (due.student && !stored.student) this.context.save(); // so that nobody else takes it for free
  }

  showBanner(obstacle) {
    const shown = JSON.stringify(obstacle);
    if (shown === this.shownObstacle) return;
    this.shownObstacle = shown;
    this.banner.hidden = !obstacle;
    if (!obstacle) return this.banner.replaceChildren();
    const button = ([label, action]) => element("button", { style: CHOICE_STYLE, onclick: () => this.ask(action) }, label);
    this.banner.replaceChildren(element("b", {}, `${obstacle.title}. `), NOT_SAVED, ...obstacle.choices.map(button));
  }

  async ask(question) {
    if (isAsking) return;
    isAsking = true;
    try {
      await question();
    } finally {
      isAsking = false;
    }
    await this.followPerson();
  }

  async offerOrUndo({ title, choices }) {
    const choice = await choose(title, NOT_SAVED, [...choices, ["Only look", undefined]]);
    await choice?.();
    if (!this.context.isDisposed && this.obstacleFor(this.place.person())) await this.context.revert();
  }

  // What the last person did is saved first, while it is still theirs to save.
  async followPerson() {
    if (this.context.isDisposed) return;
    if (this.model.dirty && this.obstacleFor(this.place.person())) await this.context.save();
    this.person = this.place.person();
    this.update();
  }

  async changePerson(declined) {
    if (!(await this.place.changePerson(this, declined))) return;
    await this.followPerson();
    const isAnothers = ownerOf(outlineOf(this.model)) && this.obstacleFor(this.person);
    if (isAnothers && this.person.name && !this.place.hasOwnStorage) await this.place.openOwnCopy(this);
  }

  async handIn() {
    if (!this.person.name) await this.changePerson();
    await this.context.save();
    if (!this.context.isDisposed && !this.obstacleFor(this.person)) await this.place.handIn(this);
  }
}
