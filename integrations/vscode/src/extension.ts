import { commands, type ExtensionContext, languages, type Uri, window, workspace } from 'vscode';
import { Previews, REVEAL, reveal } from './preview';
import { Server } from './server';
import { lensesOf, startTask } from './tasks';

const server = new Server();

export async function activate({ subscriptions }: ExtensionContext): Promise<void> {
  const previews = new Previews(server);
  const started = server.restart();
  subscriptions.push(
    commands.registerCommand('tenuto.run', onFlow((uri) => startTask('run', uri, server))),
    commands.registerCommand('tenuto.test', onFlow((uri) => startTask('test', uri, server))),
    commands.registerCommand('tenuto.graph', onFlow((uri) => previews.show(uri))),
    commands.registerCommand('tenuto.restart', () => server.restart()),
    commands.registerCommand(REVEAL, reveal),
    languages.registerCodeLensProvider(
      ['file', 'untitled'].map((scheme) => ({ language: 'tenuto', scheme })),
      { provideCodeLenses: (document) => lensesOf(document, server) },
    ),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('tenuto.path') && server.restart()),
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
