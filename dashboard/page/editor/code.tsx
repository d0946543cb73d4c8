import { defaultKeymap, history, historyKeymap, isolateHistory, redo, undo } from '@codemirror/commands';
import { bracketMatching, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { Annotation, Transaction } from '@codemirror/state';
import { drawSelection, EditorView, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import {
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
} from 'react';
import { type Diagnostic, fullMessage } from '../../../dsl/diagnostics/diagnostic';
import { changesBetween } from './changes';
import type { Place } from './selection';

const FROM_OUTSIDE = Annotation.define<boolean>();

const TOKENS: [RegExp, string][] = [
  [/#.*/, 'comment'],
  [/^---\s*$|->|~>|=>|\|\||:=/, 'operator'],
  [/\((if|else)\b|@[\p{L}\d_-]+|(each|race|best|route|worktree|serial|defer)(?=\()/u, 'keyword'],
  [/\{\{?[\p{L}\d_.[\]-]+\}\}?/u, 'atom'],
];

/** Only colours. What the text means is the compiler's to say. */
const FLOW = StreamLanguage.define<{ quote?: string }>({
  startState: () => ({}),
  token(stream, state) {
    if (state.quote) {
      if (stream.match(/\{\{?[\p{L}\d_.[\]-]+\}\}?/u)) return 'atom';
      if (stream.match(state.quote)) state.quote = undefined;
      else if (stream.next() === '\\' && state.quote === '"') stream.next();
      return 'string';
    }
    state.quote = ['"""', '"'].find((quote) => stream.match(quote));
    if (state.quote) return 'string';
    const found = TOKENS.find(([pattern]) => stream.match(pattern));
    if (!found && !stream.match(/[\p{L}\d_]+/u)) stream.next();
    return found?.[1] ?? null;
  },
});

/** The text's history holds the gestures too, as each is an edit of the text. */
export type UndoHistory = Record<'undo' | 'redo', () => void>;

interface Props {
  ref: Ref<UndoHistory>;
  text: string;
  /** Whether Undo may take back the change that led to `text`. */
  isUndoable: boolean;
  onChange: (text: string) => void;
  /** Absent while they are of an older text. */
  diagnostics?: Diagnostic[];
  /** An offset to bring into view. */
  reveal?: number;
  onCursor: (place: Place) => void;
}

export function Code({ ref, text, isUndoable, onChange, diagnostics, reveal, onCursor }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const changed = useEffectEvent(onChange);
  const moved = useEffectEvent(onCursor);
  const firstText = useEffectEvent(() => text);
  useImperativeHandle(ref, () => ({
    undo: () => void (editor.current && undo(editor.current)),
    redo: () => void (editor.current && redo(editor.current)),
  }));
  useEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, state, transactions }) => {
      if (transactions.some((one) => one.annotation(FROM_OUTSIDE))) return;
      if (docChanged) changed(state.doc.toString());
      if (transactions.some((one) => one.isUserEvent('select')))
        moved({ text: state.doc.toString(), offset: state.selection.main.head });
    });
    const looks = [
      lineNumbers(),
      lintGutter(),
      EditorView.lineWrapping,
      drawSelection(),
      bracketMatching(),
      FLOW,
      syntaxHighlighting(classHighlighter),
    ];
    const extensions = [
      looks,
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ 'aria-label': 'Flow text' }),
      listener,
    ];
    const view = (editor.current = new EditorView({
      doc: firstText(),
      parent: parent.current ?? undefined,
      extensions,
    }));
    return () => view.destroy();
  }, []);

  // Before the next keystroke can come, or that would be made on the old text.
  useLayoutEffect(() => {
    const changes = changesBetween(editor.current?.state.doc.toString() ?? text, text);
    const annotations = [FROM_OUTSIDE.of(true), Transaction.addToHistory.of(isUndoable)];
    // A keystroke in the step panel joins the one before it. Anything larger is undone by itself.
    const size = changes.reduce((sum, { from, to, insert }) => sum + to - from + insert.length, 0);
    if (size > 0)
      editor.current?.dispatch({
        changes,
        annotations: size > 1 ? [...annotations, isolateHistory.of('full')] : annotations,
      });
  }, [text, isUndoable]);

  useEffect(() => {
    const view = editor.current;
    if (!view || !diagnostics) return;
    const { doc } = view.state;
    const marks = diagnostics.map((one) => {
      const line = doc.line(Math.min(one.line, doc.lines));
      const from = Math.min(line.from + one.column - 1, line.to);
      return {
        from,
        to: Math.min(from + (one.excerpt?.marked.length ?? 1), line.to),
        severity: one.severity,
        message: fullMessage(one),
      };
    });
    view.dispatch(setDiagnostics(view.state, marks));
  }, [diagnostics]);

  useEffect(() => {
    const view = editor.current;
    if (view && reveal !== undefined && !view.hasFocus)
      view.dispatch({ effects: EditorView.scrollIntoView(Math.min(reveal, view.state.doc.length)) });
  }, [reveal]);
  return <div className="code" ref={parent} />;
}
