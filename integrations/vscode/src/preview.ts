import { posix } from 'node:path';
import { languages, Range, Uri, ViewColumn, type WebviewPanel, window, workspace } from 'vscode';
import { svgOf } from './chart';
import type { Server } from './server';

export const REVEAL = 'tenuto.reveal';

const AFTER_PAUSE_MS = 200;
/** Laying out more would hold up every extension for seconds. */
const MOST_BOXES = 500;

const STYLE = `
  svg { display: block; margin: auto; font: 12px monospace; }
  text { fill: var(--vscode-foreground); text-anchor: middle; dominant-baseline: central; }
  text:first-of-type:not(svg > text) { font-weight: bold; }
  rect { fill: var(--vscode-editorWidget-background); stroke: var(--vscode-descriptionForeground); }
  a:hover rect, a:focus rect { stroke: var(--vscode-focusBorder); stroke-width: 2; }
  .agent rect { stroke: var(--vscode-charts-blue); }
  .checkpoint rect, .ask rect { stroke: var(--vscode-charts-yellow); }
  .fail rect { stroke: var(--vscode-charts-red); }
  polyline { fill: none; stroke: var(--vscode-descriptionForeground); marker-end: url(#arrow); }
  marker { fill: var(--vscode-descriptionForeground); }
  .loop { stroke-dasharray: 4 3; }
  p { position: sticky; top: 0; padding: 8px; background: var(--vscode-editorWidget-background); }
  p + svg { opacity: 0.4; }`;

/** The graphs that are open, one for each flow. They follow the text as it is typed. */
export class Previews {
  private readonly panels = new Map<string, WebviewPanel>();

  constructor(private readonly server: Server) {}

  async show(uri: Uri): Promise<void> {
    const open = this.panels.get(uri.toString());
    if (open) return open.reveal(undefined, true);
    const panel = window.createWebviewPanel(
      'tenuto.graph',
      `Graph of ${posix.basename(uri.path)}`,
      { viewColumn: ViewColumn.Beside, preserveFocus: true },
      { enableCommandUris: [REVEAL], localResourceRoots: [] },
    );
    this.panels.set(uri.toString(), panel);

    let [svg, timer] = ['', undefined as NodeJS.Timeout | undefined];
    const draw = async (): Promise<void> => {
      const chart = await this.server.ask('tenuto/graph', uri);
      const isTooLarge = chart && chart.nodes.length > MOST_BOXES;
      const linkTo = (line: number): string =>
        `command:${REVEAL}?${encodeURIComponent(JSON.stringify([uri.toString(), line]))}`;
      if (chart)
        svg = isTooLarge
          ? `<p>This flow has over ${MOST_BOXES} steps. Draw it with <code>tenuto graph</code>.</p>`
          : svgOf(chart, linkTo);
      const note = chart ? '' : '<p>The graph is drawn once the flow has no errors.</p>';
      if (this.panels.get(uri.toString()) === panel) panel.webview.html = pageOf(note + svg);
    };
    const drawSoon = (): void => {
      clearTimeout(timer);
      timer = setTimeout(() => void draw(), AFTER_PAUSE_MS);
    };
    const listeners = [
      workspace.onDidChangeTextDocument(({ document }) => document.languageId === 'tenuto' && drawSoon()),
      // That is how a change on disk shows, as to a called flow.
      languages.onDidChangeDiagnostics(
        ({ uris }) => uris.some((one) => one.toString() === uri.toString()) && drawSoon(),
      ),
    ];
    panel.onDidDispose(() => {
      clearTimeout(timer);
      this.panels.delete(uri.toString());
      for (const listener of listeners) listener.dispose();
    });
    await draw();
  }
}

export async function reveal(uri: string, line: number): Promise<void> {
  const shown = window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri);
  const selection = new Range(line - 1, 0, line - 1, 0);
  await window.showTextDocument(Uri.parse(uri), {
    selection,
    viewColumn: shown?.viewColumn ?? ViewColumn.One,
  });
}

function pageOf(body: string): string {
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`;
  return `<!doctype html><html lang="en"><head>${policy}<style>${STYLE}</style></head><body>${body}</body></html>`;
}
