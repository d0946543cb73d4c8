import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { TextDocument } from 'vscode-languageserver-textdocument';
import {
  createMessageConnection,
  type Diagnostic,
  type Location,
  type MessageConnection,
  type PublishDiagnosticsParams,
  type Range,
  type TextEdit,
  type WorkspaceEdit,
} from 'vscode-languageserver/node';

export const CLI = join(__dirname, '..', '..', 'dist', 'cli', 'main.js');

/** Marks the cursor in a text that is given to `open`. */
const CURSOR = '‸';

/** An editor with the built `tenuto lsp` behind it, in an empty HOME. */
export class Editor {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), 'tenuto-lsp-')));
  readonly env = { HOME: this.home };
  readonly server: ChildProcess = spawn(process.execPath, [CLI, 'lsp', '--stdio'], {
    cwd: this.home,
    env: this.env,
  });
  readonly connection: MessageConnection = createMessageConnection(this.server.stdout!, this.server.stdin!);
  /** What the server logged, which is only its own faults. */
  readonly log: string[] = [];
  root = this.home;
  private readonly documents = new Map<string, TextDocument>();
  private readonly published = new Map<string, PublishDiagnosticsParams>();
  private onPublished = () => {};
  private version = 0;
  private cursor = { textDocument: { uri: '' }, position: { line: 0, character: 0 } };

  async start() {
    this.connection.onNotification('window/logMessage', ({ message }) => void this.log.push(message));
    this.connection.onNotification('textDocument/publishDiagnostics', (params: PublishDiagnosticsParams) => {
      this.published.set(params.uri, params);
      this.onPublished();
    });
    this.connection.listen();
    const capabilities = {
      workspace: { workspaceEdit: { documentChanges: true, resourceOperations: ['rename'] } },
    };
    await this.connection.sendRequest('initialize', { processId: process.pid, rootUri: null, capabilities });
    await this.connection.sendNotification('initialized', {});
    return this;
  }

  /** Gives the server's exit code. */
  async stop() {
    const exited = once(this.server, 'exit');
    await this.connection.sendRequest('shutdown');
    await this.connection.sendNotification('exit');
    const [code] = await exited;
    this.connection.dispose();
    rmSync(this.home, { recursive: true });
    return code;
  }

  /** Closes everything, and moves to a new project with these files. */
  project(files: Record<string, string> = {}) {
    for (const uri of this.documents.keys()) this.close(uri);
    this.root = mkdtempSync(join(this.home, 'my project é-'));
    mkdirSync(join(this.root, '.git'));
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  write(name: string, text: string) {
    mkdirSync(dirname(join(this.root, name)), { recursive: true });
    writeFileSync(join(this.root, name), text);
  }

  uri(name: string) {
    return /^\w+:/.test(name) ? name : pathToFileURL(join(this.root, name)).href;
  }

  /** Opens or retypes a buffer, and saves nothing. */
  open(marked: string, name = 'main.flow') {
    const [uri, text, version] = [this.uri(name), marked.replace(CURSOR, ''), ++this.version];
    if (this.documents.has(uri))
      this.notify('didChange', { textDocument: { uri, version }, contentChanges: [{ text }] });
    else
      this.notify('didOpen', {
        textDocument: { uri, version, text, languageId: name.endsWith('.md') ? 'markdown' : 'tenuto' },
      });
    const document = TextDocument.create(uri, 'tenuto', version, text);
    this.documents.set(uri, document);
    this.cursor = { textDocument: { uri }, position: document.positionAt(marked.indexOf(CURSOR)) };
    return this;
  }

  close(name: string) {
    this.documents.delete(this.uri(name));
    this.notify('didClose', { textDocument: { uri: this.uri(name) } });
  }

  /** Asks about the cursor's place. */
  ask<Result>(method: string, params = {}) {
    const name = method.startsWith('tenuto/') ? method : `textDocument/${method}`;
    return this.connection.sendRequest<Result>(name, { ...this.cursor, ...params });
  }

  /** Those of the buffer's latest text, once they pass the test. */
  async diagnostics(
    name = this.cursor.textDocument.uri,
    test: (found: Diagnostic[]) => boolean = () => true,
  ) {
    const uri = this.uri(name);
    for (;;) {
      const latest = this.published.get(uri);
      if (latest && latest.version === this.documents.get(uri)?.version && test(latest.diagnostics))
        return latest.diagnostics;
      await new Promise<void>((resolve) => (this.onPublished = resolve));
    }
  }

  text(name = this.cursor.textDocument.uri, range?: Range) {
    return this.document(this.uri(name)).getText(range);
  }

  /** As `main.flow:3 name`. */
  show({ uri, range }: Location) {
    return `${this.nameOf(uri)}:${range.start.line + 1} ${this.text(uri, range)}`.trim();
  }

  edited(edits: TextEdit[], uri = this.cursor.textDocument.uri) {
    return TextDocument.applyEdits(this.document(uri), edits);
  }

  /** Saves the edited files, and gives their texts by name. */
  apply({ changes = {}, documentChanges = [] }: WorkspaceEdit) {
    const texts: Record<string, string> = {};
    const all = [
      ...Object.entries(changes).map(([uri, edits]) => ({ textDocument: { uri }, edits })),
      ...documentChanges,
    ];
    for (const change of all) {
      if ('edits' in change) {
        const name = this.nameOf(change.textDocument.uri);
        this.write(name, (texts[name] = this.edited(change.edits as TextEdit[], change.textDocument.uri)));
      } else if (change.kind === 'rename') {
        renameSync(fileURLToPath(change.oldUri), fileURLToPath(change.newUri));
        delete texts[this.nameOf(change.oldUri)];
        texts[this.nameOf(change.newUri)] = readFileSync(fileURLToPath(change.newUri), 'utf8');
      }
    }
    return texts;
  }

  private nameOf(uri: string) {
    return relative(this.root, fileURLToPath(uri));
  }

  /** As editors do, it drops the byte order mark of a file that it reads. */
  private document(uri: string) {
    const read = () => readFileSync(fileURLToPath(uri), 'utf8').replace(/^\ufeff/, '');
    return this.documents.get(uri) ?? TextDocument.create(uri, 'tenuto', 0, read());
  }

  private notify(method: string, params: object) {
    void this.connection.sendNotification(`textDocument/${method}`, params);
  }
}
