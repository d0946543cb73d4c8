import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import fc from 'fast-check';
import {
  type CompletionItem,
  type Location,
  LSPErrorCodes,
  Range,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import { isError } from '../../dsl';
import { openWorkspace } from '../../features';
import { checkFlows } from '../../project/check';
import { Editor } from './editor';

// For a longer search: LSP_RUNS=5000 LSP_SEED=2 LSP_FLOWS=/more/flows npx jest half-typed
const { LSP_RUNS = '60', LSP_SEED = '1', LSP_FLOWS } = process.env;
const OPTIONS = { numRuns: Number(LSP_RUNS), seed: Number(LSP_SEED), endOnFailure: true };
const TIMEOUT_MS = 60_000 + OPTIONS.numRuns * 1000;

const folders = ['library/flows', 'examples'].map((name) => join(__dirname, '../..', name));
const FILES = [...folders, ...(LSP_FLOWS?.split(delimiter) ?? [])].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.flow(\.test)?$/.test(name))
    .sort()
    .map((name) => ({ name, text: readFileSync(join(folder, name), 'utf8') })),
);
const BITS = [
  ...'"(){}[]:,=$@#.\\\n\t\r\0“😀',
  '"""',
  '->',
  '~>',
  '||',
  '=>',
  ':=',
  '{{',
  '(if ',
  '\n---\n',
  '@call:',
  '__proto__',
];

const place = fc.noBias(fc.nat(1_000_000));
const file = fc.noBias(fc.nat(FILES.length - 1)).map((index) => FILES[index]);
const halfTyped = fc
  .record({
    file,
    place,
    cut: fc.constantFrom(0, 1, 5, 40, Infinity),
    bits: fc.array(fc.constantFrom(...BITS), { maxLength: 3 }),
    isWindows: fc.boolean(),
  })
  .map(({ file: { name, text }, place, cut, bits, isWindows }) => {
    const at = place % text.length;
    const marked = `${text.slice(0, at)}${bits.join('')}‸${text.slice(at + cut)}`.toWellFormed();
    return { name, marked: isWindows ? `\ufeff${marked.replaceAll('\n', '\r\n')}` : marked };
  });

let editor: Editor;
beforeAll(async () => void (editor = await new Editor().start()));
afterAll(() => editor.stop());

function rangesIn(value: unknown): Range[] {
  if (Range.is(value)) return [value];
  return typeof value === 'object' && value ? Object.values(value).flatMap(rangesIn) : [];
}

/** A refusal is an answer. Any other error is a fault. */
function unlessRefused(error: { code: number }) {
  if (error.code !== LSPErrorCodes.RequestFailed) throw error;
  return null;
}

test(
  'every request is answered within the text, and the errors are those of `check`',
  async () => {
    editor.project(Object.fromEntries(FILES.map(({ name, text }) => [name, text])));
    const workspace = openWorkspace({ cwd: editor.root, env: editor.env });
    const property = fc.asyncProperty(halfTyped, async ({ name: original, marked }) => {
      const name = original.replace(/\.flow/, '-typed.flow');
      const diagnostics = await editor.open(marked, name).diagnostics();
      const whole = Range.create(0, 0, 1e6, 0);
      const answers = await Promise.all([
        editor.ask<CompletionItem[]>('completion'),
        ...['hover', 'documentSymbol', 'formatting'].map((method) => editor.ask(method)),
        editor.ask('codeAction', { range: whole, context: { diagnostics } }),
        editor.ask('prepareRename').catch(unlessRefused),
      ]);
      await Promise.all(
        ['definition', 'semanticTokens/full', 'tenuto/graph'].map((method) => editor.ask(method)),
      );
      const lines = editor.text().split(/\r\n?|\n/);
      const isInText = ({ line, character }: Range['start']) =>
        character >= 0 && character <= lines[line]?.length;
      const ranges = rangesIn(
        [answers, diagnostics.map(({ range }) => range)].map((one) =>
          JSON.parse(JSON.stringify(one, (key, value) => (key === 'relatedInformation' ? undefined : value))),
        ),
      );
      expect(
        ranges.filter(
          ({ start, end }) =>
            !isInText(start) ||
            !isInText(end) ||
            (start.line - end.line || start.character - end.character) > 0,
        ),
      ).toEqual([]);
      expect(editor.log).toEqual([]);

      if (name.endsWith('.flow')) {
        editor.write(name, editor.text());
        const checked = checkFlows([name], workspace)
          .filter(isError)
          .map(({ kind }) => kind);
        expect(new Set(diagnostics.flatMap(({ severity, code }) => (severity === 1 ? code : [])))).toEqual(
          new Set(checked),
        );
      }
      editor.close(name);
    });
    await fc.assert(property, OPTIONS);
  },
  TIMEOUT_MS,
);

test(
  'a capture that is renamed and renamed back leaves the files as they were',
  async () => {
    let renamed = 0;
    const flows = FILES.filter(({ name, text }) => name.endsWith('.flow') && /":\w/.test(text));
    const property = fc.asyncProperty(fc.noBias(fc.nat(flows.length - 1)), place, async (index, place) => {
      const { name, text } = flows[index];
      const own = Object.fromEntries(
        FILES.filter((one) => one.name.startsWith(name)).map((one) => [one.name, one.text]),
      );
      editor.project(own);
      const captures = [...text.matchAll(/(?<=":)\w[\w-]*/g)];
      const { 0: old, index: at } = captures[place % captures.length];
      editor.open(`${text.slice(0, at)}‸${text.slice(at)}`, name);
      const uses = await editor.ask<Location[]>('references', { context: { includeDeclaration: true } });
      const there = await editor.ask<WorkspaceEdit>('rename', { newName: 'zyzzyva' }).catch(unlessRefused);
      if (!there) return;
      const texts = editor.apply(there);
      expect(
        Object.values(texts)
          .join()
          .match(/zyzzyva/g),
      ).toHaveLength(uses.length);
      editor.open(texts[name].replace('zyzzyva', '‸zyzzyva'), name);
      expect({ ...own, ...editor.apply(await editor.ask('rename', { newName: old })) }).toEqual(own);
      renamed++;
    });
    const numRuns = Math.ceil(OPTIONS.numRuns / 5);
    await fc.assert(property, { ...OPTIONS, numRuns });
    expect(renamed).toBeGreaterThan(numRuns / 2);
  },
  TIMEOUT_MS,
);
