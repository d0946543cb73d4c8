import { MousePointerClick } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Edit } from '../../../dsl/edit';
import type { TestPath } from '../../shapes';
import { Graph } from '../graph/graph';
import { Empty } from '../parts/basics';
import type { Checked } from './analysis';
import { Palette } from './palette';
import { Properties } from './properties';
import type { Selection } from './selection';

interface Props {
  checked: Checked;
  /** Whether `checked` is of the text as it now stands, with no error. */
  isCurrent: boolean;
  selection: Selection;
  edit: (edit: Edit) => void;
  renamed: () => void;
  test?: TestPath;
}

/** The graph's side of the editor. It changes nothing itself: each gesture becomes an edit of the text. */
export function Canvas({
  checked: { drawn, isSound },
  isCurrent,
  selection,
  edit,
  renamed,
  test,
}: Props): ReactNode {
  const { drawing, written = {}, text: drawnText = '' } = drawn ?? {};
  const { node: selected, form } = selection;
  const select = (node: string | undefined): void => {
    const offset = node ? written[node]?.start : undefined;
    selection.select(offset === undefined ? undefined : { text: drawnText, offset, node });
  };
  const add = (text: string, after = drawing?.body.items.at(-1)?.id): void =>
    edit(after ? { kind: 'insert', text, side: 'after', of: after } : { kind: 'begin', text });
  const connect = (...boxes: string[]): void => {
    // The dot at the end of a group stands for the group.
    const [from = '', to = ''] = boxes.map((id) => id.replace(/_end$/, ''));
    if (to === 'start' || to === 'end') return;
    const leadsBack = (written[to]?.start ?? Infinity) <= (written[from]?.start ?? 0);
    edit(leadsBack ? { kind: 'loop', node: from, to } : { kind: 'move', node: to, side: 'after', of: from });
  };
  return (
    <section className={`canvas ${isSound ? '' : 'stale'}`} aria-busy={!isCurrent}>
      <Palette add={(text) => add(text, selected)} />
      <div
        className="drop"
        tabIndex={-1}
        onDragOver={(event) => event.preventDefault()}
        onDrop={({ dataTransfer }) => add(dataTransfer.getData('text/plain'))}
      >
        {drawing ? (
          <Graph
            drawing={drawing}
            executions={test?.steps}
            selected={selected}
            select={select}
            onConnect={connect}
            onDrop={(text, side, of) => edit({ kind: 'insert', text, side, of })}
          />
        ) : (
          <Empty Icon={MousePointerClick} title={isSound ? 'Drag a step here' : 'The text has an error'}>
            The text and the graph stay in step, whichever you change.
          </Empty>
        )}
      </div>
      {form ? (
        <Properties
          fields={form.fields}
          isLive={form.isLive}
          type={selection.type}
          renamed={renamed}
          remove={() => void (selected && edit({ kind: 'remove', node: selected }))}
        />
      ) : (
        drawing && (
          <p className="muted properties hint">
            Drop a step on another's top, bottom or right edge. Drag from a step's dot to a later one to run
            that next, or to an earlier one to go back on failure.
          </p>
        )
      )}
    </section>
  );
}
