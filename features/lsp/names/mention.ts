import type { Agent, Flow, Shape } from '../../../dsl';
import type { Place } from '../buffers';

/** Something that has a name. */
export type Named = {
  /** Equal wherever the same thing is meant, in any file. */ id: string;
  name: string;
} & (
  | { kind: 'variable'; shape: () => Shape | undefined }
  | { kind: 'param'; flow: Pick<Flow, 'params'> }
  | { kind: 'agent'; agent?: Agent; description?: string }
  | { kind: 'flow'; path: string; flow?: Flow }
  | { kind: 'label' | 'constant' | 'definition' }
);

/** A place where a name stands, without its `$`, `@` or braces. An empty span stands for the name of its file. */
export interface Mention extends Place {
  named: Named;
  defines: boolean;
}
