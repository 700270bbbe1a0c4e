// What a notebook stores of a student's work, in its own metadata. docs/formats.md describes it.
//
// The widgets and the JupyterLab extension both use this. `content` is a notebook as JSON.

export const KEY = "aether_widgets";
const VERSION = 3;

export const isTooNew = (model) => model.getMetadata(KEY)?.version > VERSION;

export function store(model, changes) {
  if (!isTooNew(model)) model.setMetadata(KEY, stamped({ ...model.getMetadata(KEY), ...changes }));
}

export const stamped = (stored) => ({ answers: {}, ...stored, version: VERSION });

// Whatever order their keys have: a saved notebook's are sorted.
export function isSame(a, b) {
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return a === b;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => isSame(a[key], b[key]));
}

// A kernel cannot write metadata, so `check` sends its record in an output. This has the latest of each.
export function answersIn({ cells, metadata }) {
  const latest = { ...metadata[KEY]?.answers };
  for (const output of cells.flatMap(({ outputs }) => outputs ?? [])) {
    for (const [name, record] of Object.entries(output.metadata?.[KEY]?.answers ?? {})) {
      if (!latest[name] || timeOf(record) > timeOf(latest[name])) latest[name] = record;
    }
  }
  return latest;
}

export const timeOf = (record) => record?.time ?? "";
export const hasAnswers = (content) => Object.keys(answersIn(content)).length > 0;
export const ownerOf = (content) => content.metadata[KEY]?.student;
export const textOf = (lines) => [lines].flat().join("");

// What a person has done, as opposed to what running the notebook again would bring back.
export const workIn = (content) => ({ sources: content.cells.map(({ source }) => textOf(source)), answers: answersIn(content) });

// Enough of `model.toJSON()` for the functions above, and quick enough for each keystroke.
export function outlineOf(model) {
  const cells = Array.from(model.cells, ({ sharedModel, outputs }) => ({
    source: sharedModel.getSource(),
    metadata: { [KEY]: sharedModel.getMetadata(KEY) },
    outputs: Array.from({ length: outputs?.length ?? 0 }, (_, index) => ({ metadata: outputs.get(index).metadata })),
  }));
  return { cells, metadata: { [KEY]: model.getMetadata(KEY) } };
}
