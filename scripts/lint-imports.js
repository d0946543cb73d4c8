// Two rules of the linter's: imports point down the layers, and never go round in a circle. Type imports count too.
const { existsSync, readFileSync } = require('node:fs');
const { dirname, join, relative, resolve } = require('node:path');
const { preProcessFile } = require('typescript');

const ROOT = dirname(__dirname);

/** The file that an import means, from the root. Absent for a package. */
function targetOf(file, specifier) {
  if (!specifier.startsWith('.')) return undefined;
  const path = resolve(ROOT, dirname(file), specifier);
  const found = [`${path}.ts`, `${path}.tsx`, join(path, 'index.ts')].find(existsSync);
  return found && relative(ROOT, found);
}

function ruleOnImports(problemOf) {
  return {
    meta: { schema: false },
    create(context) {
      const file = relative(ROOT, context.filename);
      const check = ({ source, importKind, exportKind }) => {
        const target = source && targetOf(file, source.value);
        const isType = (importKind ?? exportKind) === 'type';
        const message = target && problemOf(file, target, isType, context.options[0]);
        if (message) context.report({ node: source, message });
      };
      return { 'ImportDeclaration, ExportNamedDeclaration, ExportAllDeclaration, ImportExpression': check };
    },
  };
}

function crossedLayer(file, target, isType, layers) {
  const layerOf = (path) =>
    Object.keys(layers)
      .filter((layer) => `${path}/`.startsWith(`${layer}/`))
      .sort((left, right) => right.length - left.length)[0];
  const [from, to] = [layerOf(file), layerOf(target)];
  const { imports = [], types = [] } = layers[from];
  const isAllowed = from === to || imports.includes(to) || (isType && types.includes(to));
  return isAllowed ? undefined : `${from} may not import ${to ?? target}.`;
}

const importsByFile = new Map();

function importsOf(file) {
  if (!importsByFile.has(file)) {
    const { importedFiles } = preProcessFile(readFileSync(join(ROOT, file), 'utf8'));
    const targets = importedFiles.flatMap(({ fileName }) => targetOf(file, fileName) ?? []);
    importsByFile.set(file, targets);
  }
  return importsByFile.get(file);
}

function cycleThrough(file, target) {
  const paths = new Map([[target, [file, target]]]);
  for (const [reached, path] of paths) {
    if (reached === file) return `Import cycle: ${path.join(' → ')}`;
    for (const next of importsOf(reached)) if (!paths.has(next)) paths.set(next, [...path, next]);
  }
  return undefined;
}

module.exports = { rules: { layers: ruleOnImports(crossedLayer), 'no-cycle': ruleOnImports(cycleThrough) } };
