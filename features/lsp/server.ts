import {
  CodeActionKind,
  type Connection,
  type Diagnostic,
  DiagnosticSeverity,
  DidChangeTextDocumentNotification,
  DidChangeWatchedFilesNotification,
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  type InitializeParams,
  LSPErrorCodes,
  ResponseError,
  type ServerCapabilities,
  type TextDocumentIdentifier,
  TextDocuments,
  TextDocumentSyncKind,
} from 'vscode-languageserver';
import { createConnection } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { VERSION } from '../../client/version';
import { TenutoError } from '../../project/errors';
import { Buffers } from './buffers';
import { isFlowOrTest, type OpenWorkspace, Project } from './project';
import { Requests } from './requests';
import { TOKEN_TYPES } from './semantic-tokens';

/** Long enough for a request that follows a keystroke to be answered first. */
const AFTER_TYPING_MS = 5;
/** The other open files may call the one that changed. They can wait for a pause. */
const AFTER_PAUSE_MS = 300;
/** Not every editor reports changes on disk, so nothing that was read is trusted for longer. */
const FRESH_MS = 1000;

const USED = ['**/.claude/agents/**/*.md', '**/.tenuto/library/**'];
const WATCHED = ['**/*.flow', '**/*.flow.test', '**/.tenuto/config.yaml', ...USED];

const CAPABILITIES: ServerCapabilities = {
  positionEncoding: 'utf-16',
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  completionProvider: { triggerCharacters: ['{', '.', '(', '@', '$', ':', '='] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  renameProvider: { prepareProvider: true },
  documentSymbolProvider: true,
  documentFormattingProvider: true,
  semanticTokensProvider: { legend: { tokenTypes: [...TOKEN_TYPES], tokenModifiers: [] }, full: true },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

/** Speaks the language server protocol on standard input and output, until the editor ends it. */
export function serveLanguage(openWorkspace: OpenWorkspace): void {
  new LanguageServer(createConnection(process.stdin, process.stdout), openWorkspace).listen();
}

class LanguageServer {
  private readonly documents = new TextDocuments(TextDocument);
  private readonly buffers = new Buffers();
  private readonly checks = new Map<string, NodeJS.Timeout>();
  private current?: { project: Project; since: number };
  private editor: InitializeParams['capabilities'] = {};

  constructor(
    private readonly connection: Connection,
    private readonly openWorkspace: OpenWorkspace,
  ) {}

  listen(): void {
    this.followEditor();
    this.answerRequests();
    this.documents.listen(this.connection);
    this.connection.listen();
  }

  private followEditor(): void {
    const { connection, documents, buffers } = this;
    let folders: string[] = [];
    connection.onInitialize(({ capabilities, workspaceFolders, rootUri }) => {
      this.editor = capabilities;
      folders = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
      buffers.setFolders(folders);
      return { capabilities: CAPABILITIES, serverInfo: { name: 'tenuto', version: VERSION } };
    });
    connection.onInitialized(() => {
      this.askForOtherFiles().catch((error: unknown) => this.log(error));
      if (!this.editor.workspace?.workspaceFolders) return;
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        folders = [
          ...folders.filter((uri) => !removed.some((one) => one.uri === uri)),
          ...added.map(({ uri }) => uri),
        ];
        buffers.setFolders(folders);
        this.changed();
      });
    });
    connection.onDidChangeWatchedFiles(() => this.changed());
    documents.onDidSave(() => this.changed());
    documents.onDidChangeContent(({ document }) => {
      buffers.set(document.uri, document.getText());
      this.changed(document.uri);
    });
    documents.onDidClose(({ document: { uri } }) => {
      buffers.close(uri);
      this.publish(uri, []);
      this.changed();
    });
  }

  /** Flows depend on other files, so their changes count too, saved or not. */
  private async askForOtherFiles(): Promise<void> {
    const { client } = this.connection;
    if (this.editor.textDocument?.synchronization?.dynamicRegistration) {
      const documentSelector = USED.map((pattern) => ({ scheme: 'file', pattern }));
      await client.register(DidChangeTextDocumentNotification.type, {
        documentSelector,
        syncKind: TextDocumentSyncKind.Full,
      });
      await client.register(DidCloseTextDocumentNotification.type, { documentSelector });
      await client.register(DidOpenTextDocumentNotification.type, { documentSelector });
    }
    if (this.editor.workspace?.didChangeWatchedFiles?.dynamicRegistration)
      await client.register(DidChangeWatchedFilesNotification.type, {
        watchers: WATCHED.map((globPattern) => ({ globPattern })),
      });
  }

  private answerRequests(): void {
    const { connection } = this;
    const canMoveFiles = (): boolean =>
      this.editor.workspace?.workspaceEdit?.resourceOperations?.includes('rename') ?? false;
    connection.onCodeAction(this.answer((file, params) => file.codeActions(params)));
    connection.onCompletion(this.answer((file, params) => file.completion(params)));
    connection.onHover(this.answer((file, params) => file.hover(params)));
    connection.onDefinition(this.answer((file, params) => file.definition(params)));
    connection.onReferences(this.answer((file, params) => file.references(params)));
    connection.onPrepareRename(this.answer((file, params) => file.prepareRename(params), 'say why not'));
    connection.onRenameRequest((params) => {
      // Edits are made only to what is on disk now.
      this.current = undefined;
      return this.answer(
        (file) => file.rename(params.position, params.newName, canMoveFiles()),
        'say why not',
      )(params);
    });
    connection.onDocumentSymbol(this.answer((file) => file.outline()));
    connection.onDocumentFormatting(this.answer((file) => file.formatting()));
    connection.languages.semanticTokens.on(
      (params) => this.answer((file) => file.semanticTokens())(params) ?? { data: [] },
    );
    connection.onRequest(
      'tenuto/graph',
      this.answer((file) => file.graph()),
    );
    connection.onRequest(
      'tenuto/commands',
      this.answer((file) => file.commands()),
    );
  }

  /** A project that cannot be read is shown once, as a diagnostic, and not at each request. */
  private answer<Params extends { textDocument: TextDocumentIdentifier }, Result>(
    respond: (file: Requests, params: Params) => Result,
    refusal?: 'say why not',
  ): (params: Params) => Result | null {
    return (params) => {
      try {
        return this.isFlow(params.textDocument.uri)
          ? respond(new Requests(params.textDocument, this.project), params)
          : null;
      } catch (error) {
        if (!(error instanceof TenutoError)) throw error;
        if (refusal) throw new ResponseError(LSPErrorCodes.RequestFailed, error.message);
        return null;
      }
    };
  }

  private get project(): Project {
    if (!this.current || performance.now() - this.current.since > FRESH_MS)
      this.current = { project: new Project(this.buffers, this.openWorkspace), since: performance.now() };
    return this.current.project;
  }

  /** An editor may also send agent files and the library, for their unsaved text. */
  private isFlow(uri: string): boolean {
    return isFlowOrTest(uri) || (this.documents.get(uri)?.languageId === 'tenuto' && !/\.flow$/i.test(uri));
  }

  private changed(typedIn?: string): void {
    this.current = undefined;
    for (const timer of this.checks.values()) clearTimeout(timer);
    this.checks.clear();
    for (const uri of this.documents.keys().filter((one) => this.isFlow(one)))
      this.checks.set(
        uri,
        setTimeout(() => this.check(uri), uri === typedIn ? AFTER_TYPING_MS : AFTER_PAUSE_MS),
      );
  }

  private check(uri: string): void {
    try {
      this.publish(uri, new Requests({ uri }, this.project).diagnostics());
    } catch (error) {
      if (!(error instanceof TenutoError)) this.log(error);
      const start = { line: 0, character: 0 };
      const message = `this flow cannot be checked: ${(error as Error).message}`;
      this.publish(uri, [
        {
          range: { start, end: start },
          severity: DiagnosticSeverity.Error,
          source: 'tenuto',
          code: 'unchecked',
          message,
        },
      ]);
    }
  }

  private publish(uri: string, diagnostics: Diagnostic[]): void {
    const version = this.documents.get(uri)?.version;
    // It fails only once the editor has gone, and then the process ends.
    this.connection.sendDiagnostics({ uri, version, diagnostics }).catch(() => undefined);
  }

  private log(error: unknown): void {
    this.connection.console.error(error instanceof Error ? (error.stack ?? error.message) : String(error));
  }
}
