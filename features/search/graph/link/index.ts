import { inSlices } from '../../in-slices';
import type { Facts } from '../facts/shapes';
import type { Tree } from '../imports/tree';
import type { CodeFile, CodeGraph } from '../model';
import { byName, Declarations } from './declare';
import { FileEdges } from './edges';
import { Evaluator } from './evaluate';
import { Guesser } from './guess';
import { Modules } from './modules';
import { Overrides } from './overrides';

/** Joins what each file says by itself into one graph. */
export async function link(
  tree: Tree,
  factsByPath: Map<string, Facts>,
  deleted: string[],
): Promise<CodeGraph> {
  const files = new Map<string, CodeFile>();
  const fileAt = (path: string): CodeFile => {
    const facts = factsByPath.get(path);
    const file = files.get(path) ?? {
      kind: 'file',
      path,
      facts,
      symbols: [],
      imports: [],
      outgoing: [],
      incoming: [],
    };
    files.set(path, file);
    return file;
  };
  const modules = new Modules(tree, [...new Set([...factsByPath.keys(), ...deleted])].sort().map(fileAt));
  const units = [...modules.units.values()];
  await inSlices(units, (unit) => modules.resolveImports(unit));
  const evaluator = new Evaluator(modules);

  const declarations = units.map(
    (unit) => new Declarations(unit, (value) => modules.importName(unit, Number(value.slice(1)))),
  );
  await inSlices(declarations, (one) => one.declare());
  await inSlices(declarations, (one) => {
    one.declare((owner, scope, line) => {
      const type = evaluator.trace(owner, scope, line).at(-1);
      return typeof type === 'object' ? type : undefined;
    });
  });

  const symbols = byName(units);
  const tools = {
    evaluator,
    guesser: new Guesser(symbols),
    overrides: new Overrides(units, evaluator),
    fileAt,
  };
  await inSlices(units, (unit) => new FileEdges(unit, tools).link());
  return { files, symbols, vagueCalls: tools.guesser.vagueCalls };
}
