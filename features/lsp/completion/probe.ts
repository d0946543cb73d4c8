import type { FlowContext, OptionHelp } from '../../../dsl/analysis/context';
import type { Moment } from '../../../dsl/analysis/timeline';
import { BLOCK_KEYWORDS } from '../../../dsl/blocks';
import type { Source, Span } from '../../../dsl/source/source';
import { Inspection, type Surroundings } from '../inspection';
import { Recorder } from '../recorder';
import { startOf } from '../syntax';
import { type Opening, ownerOf, scan } from './nesting';

/** A variable that no flow has, so that the compiler's look-up of it marks the cursor's place. */
export const PROBE = '{tenuto-cursor-probe}';

/** The half-typed step around the cursor. */
export interface Cursor {
  source: Source;
  offset: number;
  open: Opening[];
  /** Where the step starts, and where it ends at the latest. */
  from: number;
  limit: number;
}

export interface Probed {
  inspection: Inspection;
  /** The step or condition at the cursor. Absent where the compiler does not look, as in an unused definition. */
  item?: Moment;
  /** The variables that are set there. */
  variables: string[];
  options: Record<string, OptionHelp>;
}

/**
 * Asks the compiler what holds at the cursor. The text from `start` gives way to `filler`, whatever is open there is
 * closed, and the flow is compiled like that.
 */
export function probe(cursor: Cursor, start: number, filler: string, surroundings: Surroundings): Probed {
  const {
    source: { file, text },
    open,
  } = cursor;
  const closers = open.filter((opening) => opening.start <= start).map(({ closer }) => closer);
  const owner = open[0]?.kind === 'options' ? ownerOf(text, open[0]) : undefined;
  const rest = text.slice(endOfOpenings(cursor));
  const lacksBody = BLOCK_KEYWORDS.includes(owner?.name.toLowerCase() ?? '') && !/^\s*(=>\s*\[|:)/.test(rest);
  const mended =
    text.slice(0, start) + filler + closers.reverse().join('') + (lacksBody ? ' => [ @stop ] ' : '') + rest;

  const recorder = new ProbeRecorder(file, filler.includes(PROBE) ? undefined : owner?.start);
  const inspection = new Inspection({ file, text: mended }, surroundings, recorder);
  const { moment: item, variables } = recorder;
  const all = (): string[] => inspection.record?.flow.variables.names() ?? [];
  const options = (item && inspection.record?.options.get(item)) ?? {};
  return { inspection, item, variables: item ? variables : all(), options };
}

/** Where what is open gets closed. If it never does, the next operator or the end of the line. */
function endOfOpenings({ source, offset, open, limit }: Cursor): number {
  const closed = open.length > 0 ? scan(source.text, offset, limit, open) : undefined;
  if (closed?.open.length === 0) return closed.end;
  return offset + source.text.slice(offset, source.endOfLine(offset)).search(/->|~>|\|\||$/);
}

class ProbeRecorder extends Recorder {
  moment?: Moment;
  variables: string[] = [];

  constructor(
    private readonly file: string,
    private readonly ownerStart?: number,
  ) {
    super();
  }

  override options(flow: FlowContext, item: Moment, options: Record<string, OptionHelp>): void {
    super.options(flow, item, options);
    const { source, start } = startOf(item);
    if (start === this.ownerStart && source.file === this.file) this.reach(flow, item);
  }

  override value(
    flow: FlowContext,
    item: Moment,
    kind: 'variable' | 'param',
    name: string,
    span: Span,
  ): void {
    super.value(flow, item, kind, name, span);
    if (`{${name}}` === PROBE) this.reach(flow, item);
  }

  private reach({ variables }: FlowContext, item: Moment): void {
    if (this.moment) return;
    this.moment = item;
    this.variables = variables.names().filter((name) => variables.lookUp(name, item).kind === 'variable');
  }
}
