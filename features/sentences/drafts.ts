import { existsSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { createColors } from 'picocolors';
import { z } from 'zod';
import { changesText, revealed } from '../../display/changes';
import { drawing } from '../../display/drawing';
import { type CompiledFlow, frontMatterOf, nameOfFile, renderDiagnostic } from '../../dsl';
import { missingParams } from '../../interpreter';
import { listAgents } from '../../project/agents/list';
import { UsageError } from '../../project/errors';
import { bundledFolders, readFlow } from '../../project/flow-files';
import { listFlows } from '../../project/flow-list';
import { compileText } from '../../project/flows';
import { displayPath } from '../../project/folders';
import { saveFile } from '../../project/save-file';
import { syntaxGuide } from '../../project/syntax-guide';
import { readTextFile } from '../../project/text-files';
import type { Workspace } from '../../project/workspace';
import { testFlow } from '../flow-tests';
import { clientOperation } from '../operation';

// The steps of `tenuto create`.

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,59}$/u;
const GRAPH_WIDTH = 76;

/** The flow that is being changed. Its test is empty if it has none. */
const originalSchema = z.object({ path: z.string(), flow: z.string(), test: z.string() });

type Original = z.infer<typeof originalSchema>;

const DRAFT_ARGUMENTS = {
  draft: z.object({ name: z.string(), flow: z.string(), test: z.string() }),
  /** Empty for a new flow. */
  original: originalSchema.or(z.literal('')),
};

interface Draft extends Original {
  name: string;
  original?: Original;
}

export const beginDraft = clientOperation({ edit: z.string() }, ({ workspace }, { edit }) => ({
  syntax: syntaxGuide(),
  agents:
    listAgents(workspace)
      .flatMap(({ name, kind, available }) => (available && kind !== 'built-in' ? name : []))
      .join(', ') || 'none',
  taken: takenNames(workspace).join(', '),
  original: edit ? originalOf(edit, workspace) : '',
}));

/** `problems` is empty only if the flow compiles with no new warning, and its test passes. */
export const checkDraft = clientOperation(DRAFT_ARGUMENTS, async ({ workspace }, given) => {
  const { cwd } = workspace;
  const draft = draftOf(given, cwd);
  const { name, path, flow, original } = draft;
  if (!original && !NAME.test(name))
    return { problems: '`name` must be up to 60 letters, digits and hyphens' };
  if (!original && takenNames(workspace).includes(name)) return { problems: `the name ${name} is taken` };

  const file = displayPath(path, cwd);
  const { compiled, diagnostics } = compileText(flow, file, workspace);
  const earlier = original ? compileText(original.flow, file, workspace).diagnostics : [];
  const found = diagnostics.filter(
    ({ severity, message }) => severity === 'error' || !earlier.some((one) => one.message === message),
  );
  if (!compiled || found.length > 0)
    return { problems: found.map((one) => renderDiagnostic(one)).join('\n\n') };
  if (!original && compiled.name !== name)
    return { problems: `the front matter must have \`name: ${name}\`` };
  return {
    problems: await testProblems(draft, workspace),
    file,
    preview: previewOf(draft, compiled),
    scheduled: compiled.schedule !== undefined,
    missing: missingParams(compiled, {}).map(({ name: param, description = '', secret = false }) => ({
      name: param,
      description,
      secret,
    })),
  };
});

/** It never replaces a file that has changed since the draft began. */
export const saveDraft = clientOperation(DRAFT_ARGUMENTS, ({ workspace: { cwd } }, given) => {
  const { path, flow, test, original } = draftOf(given, cwd);
  const files = [
    { target: path, text: flow, before: original?.flow },
    { target: `${path}.test`, text: test, before: original?.test },
  ];
  for (const { target, text, before = '' } of files) {
    // An earlier attempt may have saved it.
    if (![before, text].includes(textAt(target)))
      throw new UsageError(
        `${displayPath(target, cwd)} was written meanwhile, so nothing was saved. The draft is in \`tenuto status --json\``,
      );
  }
  for (const { target, text } of files) saveFile(target, text);
  return displayPath(path, cwd);
});

function originalOf(target: string, workspace: Workspace): Original {
  const { file, text } = readFlow(target, workspace);
  const path = resolve(workspace.cwd, file);
  if (bundledFolders(workspace.features).some((folder) => path.startsWith(folder + sep)))
    throw new UsageError(
      `${target} is bundled. Make it yours first: tenuto flows ${nameOfFile(path)} --copy`,
    );
  return { path, flow: text, test: textAt(`${path}.test`) };
}

function draftOf(given: z.infer<z.ZodObject<typeof DRAFT_ARGUMENTS>>, cwd: string): Draft {
  const { name, flow, test } = given.draft;
  const original = given.original || undefined;
  const lineEnd = original?.flow.includes('\r\n') ? '\r\n' : '\n';
  const asFile = (text: string): string => `${text.trim()}\n`.replace(/\r?\n/g, lineEnd);
  return {
    name,
    path: original?.path ?? join(cwd, 'workflows', `${name}.flow`),
    flow: asFile(flow),
    test: asFile(test),
    original,
  };
}

async function testProblems({ path, flow, test }: Draft, workspace: Workspace): Promise<string> {
  const { flow: subject, expect } = frontMatterOf(test);
  if (subject !== `./${basename(path)}` || !expect)
    return `the test's front matter must have \`flow: ./${basename(path)}\` and \`expect\``;
  const unsaved = new Map([
    [path, flow],
    [`${path}.test`, test],
  ]);
  const { message } = await testFlow(`${path}.test`, workspace, unsaved);
  return message === null ? '' : `The flow compiles, but its test fails:\n${message}`;
}

/** The graph cuts long commands short, so the text is shown too. */
function previewOf({ flow, test, original }: Draft, compiled: CompiledFlow): string {
  const colors = createColors(false);
  const changes = (title: string, before: string, after: string): string =>
    `${title}:\n${changesText(before, after, colors) || '(none)'}`;
  const texts = original
    ? [
        changes('Changes to the flow', original.flow, flow),
        changes('Changes to its test', original.test, test),
      ]
    : [revealed(flow.trim()).join('\n')];
  return [...texts, drawing(compiled, GRAPH_WIDTH, colors)].join('\n\n');
}

function takenNames(workspace: Workspace): string[] {
  return listFlows(workspace).flatMap(({ name, path }) => [...new Set([name, nameOfFile(path)])]);
}

function textAt(path: string): string {
  return existsSync(path) ? readTextFile(path, path) : '';
}
