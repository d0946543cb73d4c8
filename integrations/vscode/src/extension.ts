import { commands, type ExtensionContext, languages, type Uri, window, workspace } from 'vscode';
import { Lenses } from './lenses';
import { Previews, REVEAL, reveal } from './preview';
import { Server } from './server';
import { startTask } from './tasks';

const server = new Server();

export async function activate({ subscriptions }: ExtensionContext): Promise<void> {
  const previews = new Previews(server);
  const lenses = new Lenses(server);
  const tests = workspace.createFileSystemWatcher('**/*.flow.test');
  const restart = (): Promise<void> => server.restart().then(() => lenses.refresh());
  const started = restart();
  subscriptions.push(
    commands.registerCommand(
      'tenuto.run',
      onFlow((uri) => startTask('run', uri, server)),
    ),
    commands.registerCommand(
      'tenuto.test',
      onFlow((uri) => startTask('test', uri, server)),
    ),
    commands.registerCommand(
      'tenuto.graph',
      onFlow((uri) => previews.show(uri)),
    ),
    commands.registerCommand('tenuto.restart', restart),
    commands.registerCommand(REVEAL, reveal),
    languages.registerCodeLensProvider(
      ['file', 'untitled'].map((scheme) => ({ language: 'tenuto', scheme })),
      lenses,
    ),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('tenuto.path') && restart()),
    tests,
    ...[tests.onDidCreate, tests.onDidChange, tests.onDidDelete, workspace.onDidGrantWorkspaceTrust].map(
      (on) => on(() => lenses.refresh()),
    ),
  );
  await started;
}

export function deactivate(): Promise<void> {
  return server.stop();
}

/** A lens names its file. The command palette does not. */
function onFlow(command: (uri: Uri) => Promise<void>): (uri?: Uri) => Promise<void> | undefined {
  return (uri = window.activeTextEditor?.document.uri) => uri && command(uri);
}
