import type { Node } from 'web-tree-sitter';
import { children, type Collector, field, lineOf, type Rule, unquoted } from './collector';
import { pathOf } from './name-path';
import type { NamePath } from './shapes';

/** The name under which a module that is itself one value exports it. */
export const WHOLE_MODULE = 'default';

function importOnce(module: string, at: Node, file: Collector, form?: 'require'): NamePath {
  const last = file.facts.imports.at(-1);
  const isNoted = last?.module === module && last.line === lineOf(at);
  return isNoted ? `@${file.facts.imports.length - 1}` : file.import(module, at, { form });
}

/** For `require('x')` and `import('x')`. */
export function noteImportCall(call: Node, file: Collector): NamePath | undefined {
  const callee = field(call, 'function');
  if (!callee || callee.endIndex - callee.startIndex > 'require'.length) return undefined;
  if (callee.text !== 'require' && callee.text !== 'import') return undefined;
  const [source] = children(field(call, 'arguments'));
  if (!source?.type.endsWith('string') || source.text.includes('${')) return undefined;
  return importOnce(unquoted(source), call, file, callee.text === 'require' ? 'require' : undefined);
}

/** The path of a value such as `require('x').y` or `await import('x')`. */
export function importIn(value: Node | null, file: Collector): NamePath | undefined {
  let members = '';
  for (let node = value; node; node = node.firstNamedChild) {
    if (node.type === 'call_expression') return noteImportCall(node, file)?.concat(members);
    if (node.type === 'member_expression') members = `.${field(node, 'property')?.text}${members}`;
    else if (!/^(await|parenthesized|as)_expression$/.test(node.type)) break;
  }
  return undefined;
}

function exportValue(name: string, value: Node, file: Collector): void {
  const isDefinition = /function|^class$/.test(value.type);
  const ownName = name === WHOLE_MODULE || value.type === 'class' ? field(value, 'name')?.text : undefined;
  const path = isDefinition ? (ownName ?? name) : (importIn(value, file) ?? pathOf(value));
  if (value.type.endsWith('identifier')) file.skip(value);
  file.bindName(name, path, value, 'export');
  if (name !== WHOLE_MODULE || value.type !== 'object') return;
  for (const part of children(value)) {
    const [key, member] = [field(part, 'key'), field(part, 'value')];
    if (key && member) exportValue(key.text, member, file);
    else if (part.type === 'shorthand_property_identifier') exportValue(part.text, part, file);
    else if (part.type === 'spread_element')
      file.bindName(
        '*',
        importIn(part.firstNamedChild, file) ?? pathOf(part.firstNamedChild),
        part,
        'export',
      );
  }
}

export function noteCommonJsExport(target: NamePath, value: Node | null, file: Collector): void {
  if (value) exportValue(target.replace(/^(module\.)?exports\.?/, '') || WHOLE_MODULE, value, file);
}

function noteImport(node: Node, file: Collector): void {
  file.skip(node);
  const [required] = children(node, 'import_require_clause');
  const source = unquoted(field(required ?? node, 'source'));
  const module = file.import(source, node, { form: required && 'require' });
  file.bind(required?.firstNamedChild, module, 'import');
  for (const part of children(children(node, 'import_clause')[0])) {
    if (part.type === 'identifier') file.bind(part, `${module}.${WHOLE_MODULE}`, 'import');
    else if (part.type === 'namespace_import') file.bind(part.firstNamedChild, module, 'import');
    for (const one of children(part, 'import_specifier'))
      file.bind(field(one, 'alias') ?? field(one, 'name'), `${module}.${field(one, 'name')?.text}`, 'import');
  }
}

function noteExport(node: Node, file: Collector): void {
  const declaration = field(node, 'declaration');
  if (declaration) {
    const declared = declaration.type === 'ambient_declaration' ? declaration.firstNamedChild : declaration;
    const isDefault = node.children.some((child) => child?.type === 'default');
    for (const one of [declared, ...children(declared, 'variable_declarator')]) {
      const name = field(one, 'name');
      const names = name?.type.endsWith('pattern')
        ? name.descendantsOfType(['identifier', 'shorthand_property_identifier_pattern'])
        : [name];
      for (const { text } of names.filter((found) => found !== null))
        file.bindName(isDefault ? WHOLE_MODULE : text, text, node, 'export');
    }
    return;
  }
  const value = field(node, 'value') ?? (/^export\s*=/.test(node.text) ? node.firstNamedChild : null);
  if (value) {
    exportValue(WHOLE_MODULE, value, file);
    if (value.type.includes('function')) file.define(node, field(value, 'name') ?? WHOLE_MODULE, 'function');
    return;
  }
  file.skip(node);
  const source = field(node, 'source');
  const module = source && file.import(unquoted(source), node);
  const [clause] = children(node, 'export_clause');
  for (const one of children(clause, 'export_specifier')) {
    const name = field(one, 'name');
    file.bind(field(one, 'alias') ?? name, module ? `${module}.${name?.text}` : name?.text, 'export');
  }
  const alias = children(node, 'namespace_export')[0]?.firstNamedChild;
  if (module && !clause) file.bindName(alias?.text ?? '*', module, node, 'export');
}

export const MODULE_RULES: Record<string, Rule> = {
  import_statement: noteImport,
  export_statement: noteExport,
  program(node, file) {
    for (const comment of children(node, 'comment')) {
      const path = /^\/\/\/\s*<reference\s+path=["']([^"']+)/.exec(comment.text)?.[1];
      if (path) file.import(path.startsWith('.') ? path : `./${path}`, comment);
    }
  },
};
