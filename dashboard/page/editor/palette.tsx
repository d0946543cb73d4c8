import { Repeat, Split } from 'lucide-react';
import type { ReactNode } from 'react';
import { ICONS } from '../graph/box';

const STEPS = [
  { label: 'Agent', kind: 'agent', text: 'general-purpose:"Say what to do"' },
  { label: 'Command', kind: 'command', text: 'Bash:"echo hello"' },
  { label: 'Approval', kind: 'checkpoint', text: '@review:"Go on?"' },
  { label: 'Question', kind: 'ask', text: '@ask-human:"What next?"' },
  { label: 'Notify', kind: 'notify', text: '@notify:"Done"' },
  { label: 'Wait', kind: 'wait', text: '@wait("10m")' },
  { label: 'Event', kind: 'wait-for', text: '@wait-for(ci, timeout=1h)' },
  { label: 'Clean-up', kind: 'defer', text: 'defer() => [ Bash:"echo clean up" ]' },
  { label: 'If', kind: 'choice', text: '[ (if failed)~> @notify:"It failed" ]' },
  { label: 'Each', kind: 'each', text: 'each(["a", "b"]) => [ Bash:"echo {item}" ]' },
  {
    label: 'Best',
    kind: 'best',
    text: 'best() => [ general-purpose:"Try one way" || general-purpose:"Try another" ]',
  },
] as const;

/** A step is dragged onto the graph, or added with a click. */
export function Palette({ add }: { add: (text: string) => void }): ReactNode {
  return (
    <div className="row wrap palette" role="toolbar" aria-label="Steps">
      {STEPS.map(({ label, kind, text }) => {
        const Icon = ICONS[kind] ?? (kind === 'each' ? Repeat : Split);
        return (
          <button
            key={label}
            draggable
            onDragStart={({ dataTransfer }) => dataTransfer.setData('text/plain', text)}
            onClick={() => add(text)}
          >
            <Icon size={14} /> {label}
          </button>
        );
      })}
    </div>
  );
}
