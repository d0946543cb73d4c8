import { homedir } from 'node:os';
import { commands, type Uri, window, workspace } from 'vscode';
import { LanguageClient, State } from 'vscode-languageclient/node';
import type { Chart } from './chart';

interface Answers {
  'tenuto/graph': Chart;
  'tenuto/commands': { cwd: string; tests: string[] };
}

const OPEN_SETTING = 'Open the setting';

export function program(): string {
  return (
    workspace
      .getConfiguration('tenuto')
      .get<string>('path')
      ?.replace(/^~(?=\/)/, homedir()) || 'tenuto'
  );
}

/** `tenuto lsp`, from the user's own installation, so that the editor agrees with their `tenuto check`. */
export class Server {
  private client?: LanguageClient;
  private started: Promise<void> = Promise.resolve();

  restart(): Promise<void> {
    return (this.started = this.started.then(() => this.stop()).then(() => this.start()));
  }

  async stop(): Promise<void> {
    if (this.client?.state === State.Running) await this.client.dispose();
  }

  async ask<Method extends keyof Answers>(method: Method, uri: Uri): Promise<Answers[Method] | null> {
    await this.started;
    if (this.client?.state !== State.Running) return null;
    return this.client.sendRequest(method, { textDocument: { uri: uri.toString() } });
  }

  private async start(): Promise<void> {
    const documentSelector = [
      { language: 'tenuto', scheme: 'file' },
      { language: 'tenuto', scheme: 'untitled' },
    ];
    // Started away from the project, so that no file there can pass for the command.
    const server = { command: program(), args: ['lsp', '--stdio'], options: { cwd: homedir() } };
    this.client = new LanguageClient('tenuto', 'Tenuto', server, { documentSelector });
    try {
      await this.client.start();
    } catch {
      const message = `Could not start ${program()}. Install Tenuto, or say where it is in the setting tenuto.path.`;
      void window.showErrorMessage(message, OPEN_SETTING).then((choice) => {
        if (choice) void commands.executeCommand('workbench.action.openSettings', 'tenuto.path');
      });
    }
  }
}
