import { basename } from 'node:path';
import { ProcessExecution, Task, tasks, TaskScope, type Uri, window, workspace } from 'vscode';
import { program, type Server } from './server';

/** Runs `tenuto run` or `tenuto test` in a terminal, with no shell in between. */
export async function startTask(verb: 'run' | 'test', uri: Uri, server: Server): Promise<void> {
  // The command reads from disk what the editor has checked in its buffers.
  const unsaved = workspace.textDocuments.filter(
    ({ isDirty, isUntitled, languageId }) => isDirty && !isUntitled && languageId === 'tenuto',
  );
  if ((await Promise.all(unsaved.map((document) => document.save()))).includes(false)) return;
  const place = await server.ask('tenuto/commands', uri);
  if (!place || uri.scheme !== 'file')
    return void window.showErrorMessage('This needs a saved flow, and a language server that is running.');
  const files = verb === 'run' ? [uri.fsPath] : place.tests;
  if (files.length === 0) return void window.showInformationMessage('No .flow.test file names this flow.');
  // VS Code would fill such a name in, and `${command:…}` runs something.
  if ([place.cwd, ...files].some((path) => path.includes('${')))
    return void window.showErrorMessage('A path with "${" in it cannot be run from here. Use a terminal.');

  const args = [verb, ...files];
  const execution = new ProcessExecution(program(), args, { cwd: place.cwd });
  const scope = workspace.getWorkspaceFolder(uri) ?? TaskScope.Workspace;
  const task = new Task(
    { type: 'tenuto', args },
    scope,
    `${verb} ${basename(uri.fsPath)}`,
    'tenuto',
    execution,
    [],
  );
  // A run may ask something.
  task.presentationOptions = { clear: true, focus: verb === 'run' };
  await tasks.executeTask(task);
}
