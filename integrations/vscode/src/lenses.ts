import {
  CodeLens,
  type CodeLensProvider,
  EventEmitter,
  Range,
  type TextDocument,
  type Uri,
  workspace,
} from 'vscode';
import type { Server } from './server';

/** The links above a flow. */
export class Lenses implements CodeLensProvider {
  private readonly changed = new EventEmitter<void>();
  /** Finding a flow's tests searches the project, which is too much for each keystroke. */
  private readonly tested = new Map<string, boolean>();
  readonly onDidChangeCodeLenses = this.changed.event;

  constructor(private readonly server: Server) {}

  refresh(): void {
    this.tested.clear();
    this.changed.fire();
  }

  async provideCodeLenses({ uri, isUntitled }: TextDocument): Promise<CodeLens[]> {
    const canRun = workspace.isTrusted && !isUntitled;
    const lens = (title: string, command: string): CodeLens =>
      new CodeLens(new Range(0, 0, 0, 0), { title, command, arguments: [uri] });
    return [
      ...(canRun && !uri.path.endsWith('.flow.test') ? [lens('Run', 'tenuto.run')] : []),
      ...(canRun && (await this.hasTests(uri)) ? [lens('Test', 'tenuto.test')] : []),
      lens('Graph', 'tenuto.graph'),
    ];
  }

  private async hasTests(uri: Uri): Promise<boolean> {
    const has =
      this.tested.get(uri.path) ?? Boolean((await this.server.ask('tenuto/commands', uri))?.tests.length);
    this.tested.set(uri.path, has);
    return has;
  }
}
