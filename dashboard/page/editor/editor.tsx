import { useMutation, useQuery } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { type ReactNode, useRef, useState, useSyncExternalStore } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { fullMessage } from '../../../dsl/diagnostics/diagnostic';
import type { Edit } from '../../../dsl/edit';
import type { OpenedFlow, TestPath } from '../../shapes';
import { request, url, useApi } from '../data/api';
import { Loading, Problem } from '../parts/basics';
import { type Checked, useAnalysis } from './analysis';
import { ClashBanner, DoubtBanner } from './banners';
import { Canvas } from './canvas';
import { Code, type UndoHistory } from './code';
import { Draft, isDirty } from './draft';
import { useGestures } from './gestures';
import { RunForm } from './run-form';
import { useSelection } from './selection';
import { useShortcuts } from './shortcuts';

const NARROW = matchMedia('(max-width: 900px)');
const MOST_PROBLEMS = 50;

export function Editor({ path }: { path: string }): ReactNode {
  // Read afresh on each visit: a draft must never be merged with an old copy of the file.
  const { data: file, error } = useQuery({
    queryKey: ['editor', path],
    queryFn: () => request<OpenedFlow>(url`/flows/file?path=${path}`),
    gcTime: 0,
  });
  if (file) return <OpenEditor path={path} file={file} />;
  return <div className="page">{error ? <Problem error={error} /> : <Loading what="the flow" />}</div>;
}

function OpenEditor({ path, file: { project, ...file } }: { path: string; file: OpenedFlow }): ReactNode {
  const [draft] = useState(() => new Draft(project, path, file));
  const state = useSyncExternalStore(draft.watch, draft.read);
  const { text, clash } = state;
  const hasEdits = isDirty(state);
  const checked = useAnalysis(path, text);
  const isCurrent = checked?.text === text && checked.isSound;
  const selection = useSelection(text, checked?.drawn, draft.setText);
  const gestures = useGestures(path, draft, checked, selection);
  const history = useRef<UndoHistory>(null);
  const isNarrow = useSyncExternalStore(onResize, () => NARROW.matches);
  const [isAsking, setAsking] = useState(false);
  const [testFile, setTestFile] = useState('');
  const { data: tests = [] } = useApi<TestPath[]>(url`/flows/tests?path=${path}`, 3000);
  const test = hasEdits ? undefined : tests.find(({ file }) => file === testFile);

  // A failure is about the text that it happened to, and goes when that changes.
  const work = useMutation({ mutationFn: ({ job }: { job: () => Promise<void>; text: string }) => job() });
  const attempt = (job: () => Promise<void>): void => work.mutate({ job, text });
  const failure = work.variables?.text === text ? work.error : null;
  const edit = (wanted: Edit): void => attempt(() => gestures.edit(wanted));
  const save = (): void => attempt(() => draft.save());
  const start = (params: Record<string, string>): void =>
    attempt(async () => {
      setAsking(false);
      await draft.save();
      location.hash = url`#/runs/${(await request<{ id: string }>('/runs', { path, params })).id}`;
    });
  useShortcuts({
    save,
    undo: () => history.current?.undo(),
    redo: () => history.current?.redo(),
    remove: () => void (selection.node && edit({ kind: 'remove', node: selection.node })),
    deselect: () => selection.select(undefined),
  });

  return (
    <div className="workspace">
      <header className="row wrap bar">
        <h1>{path}</h1>
        <span className="muted grow figures">
          {hasEdits ? 'Not saved' : state.base.version === null && 'New'}
        </span>
        {tests.length > 0 && (
          <select
            aria-label="Test"
            disabled={hasEdits}
            title="Tests run on the saved file"
            onChange={({ target }) => setTestFile(target.value)}
          >
            <option value="">Show a test's path…</option>
            {tests.map(({ file, passed }) => (
              <option key={file} value={file}>{`${passed ? '✓' : '✗'} ${file}`}</option>
            ))}
          </select>
        )}
        {hasEdits && (
          <button
            className="quiet"
            title="Go back to the file. Undo brings your edits back"
            onClick={() => draft.discard()}
          >
            Discard
          </button>
        )}
        <button disabled={!hasEdits} onClick={save}>
          Save
        </button>
        <button
          className="primary"
          disabled={!isCurrent || !checked.drawn?.drawing || work.isPending}
          onClick={() => (checked?.params.length ? setAsking(true) : start({}))}
        >
          <Play size={14} /> {hasEdits ? 'Save and run' : 'Run'}
        </button>
      </header>
      {clash && <ClashBanner conflicts={clash.conflicts} resolve={(keep) => draft.resolve(keep)} />}
      <DoubtBanner {...gestures} />
      <Problem error={failure ?? state.error ?? (test?.message ? { message: test.message } : null)} />
      <Group className="split" orientation={isNarrow ? 'vertical' : 'horizontal'}>
        <Panel defaultSize={isNarrow ? '25%' : '42%'} minSize={80} className="source">
          <Code
            ref={history}
            text={text}
            isUndoable={!state.isFromOutside}
            onChange={draft.setText}
            onCursor={selection.select}
            reveal={selection.offset}
            diagnostics={
              checked?.text === text ? checked.diagnostics.filter(({ file }) => file === path) : undefined
            }
          />
          <Diagnostics path={path} diagnostics={checked?.diagnostics ?? []} />
        </Panel>
        <Separator />
        <Panel minSize={200}>
          {checked ? (
            <Canvas
              checked={checked}
              isCurrent={isCurrent}
              selection={selection}
              edit={edit}
              renamed={() => void gestures.checkRenaming().catch(() => undefined)}
              test={test}
            />
          ) : (
            <Loading what="the graph" />
          )}
        </Panel>
      </Group>
      {isAsking && checked && (
        <RunForm params={checked.params} start={start} close={() => setAsking(false)} />
      )}
    </div>
  );
}

function Diagnostics({ path, diagnostics }: { path: string } & Pick<Checked, 'diagnostics'>): ReactNode {
  return (
    <ul className="diagnostics" aria-label="Problems">
      {diagnostics.slice(0, MOST_PROBLEMS).map((one, index) => (
        <li key={index} className={one.severity}>
          <code>
            {one.file === path ? '' : `${one.file}:`}
            {one.line}:{one.column}
          </code>{' '}
          {fullMessage(one)}
        </li>
      ))}
    </ul>
  );
}

function onResize(listener: () => void): () => void {
  NARROW.addEventListener('change', listener);
  return () => NARROW.removeEventListener('change', listener);
}
