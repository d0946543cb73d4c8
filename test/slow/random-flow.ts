import fc from 'fast-check';

type Shape =
  | { kind: 'command' | 'failing' | 'loop' | 'stop' | 'worktree' | 'race' | 'large'; seconds: number }
  | { kind: 'agent' | 'approval' | 'question' | 'wait' }
  | { kind: 'sequence' | 'parallel'; parts: Shape[] }
  | { kind: 'each'; part: Shape };

const seconds = fc.constantFrom(0, 0, 0.2, 1, 3);

const { shape } = fc.letrec<{ shape: Shape }>((tie) => ({
  shape: fc.oneof(
    { maxDepth: 2, depthSize: 'medium' },
    fc.oneof(
      fc.record({
        kind: fc.constantFrom('command', 'failing', 'loop', 'stop', 'worktree', 'race', 'large'),
        seconds,
      }),
      fc.record({ kind: fc.constantFrom('agent', 'agent', 'approval', 'question', 'wait') }),
    ),
    fc.record({
      kind: fc.constantFrom('sequence', 'parallel'),
      parts: fc.array(tie('shape'), { minLength: 2, maxLength: 3 }),
    }),
    fc.record({ kind: fc.constant('each'), part: tie('shape') }),
  ),
}));

/** Every command adds a line of its own to the file `$LOG`, and every output is made from those before it. */
function write(shapes: Shape[]): string {
  let count = 0;
  function step(one: Shape, item: string, input: string): string {
    const name = `s${++count}`;
    const id = `${name}${item}`;
    const work = (pause: number) => `echo ${id} >> $LOG; sleep ${pause}; printf %s ${id}${input} | cksum`;
    switch (one.kind) {
      case 'command':
        return `Bash:"${work(one.seconds)}":${name}`;
      case 'failing':
        return `[Bash:"${work(one.seconds)}; exit 1" (if failed)~> Bash:"echo fix-${id} | tee -a $LOG"]:${name}`;
      case 'loop':
        return `[@${name}-top -> Bash:"${work(one.seconds)}; [ $(grep -cx ${id} $LOG) -eq 3 ]" (if failed)~> @${name}-top]:${name}`;
      // It fails the run the first time, for `resume`.
      case 'stop':
        return `Bash:"${work(one.seconds)}; [ $(grep -cx ${id} $LOG) -eq 2 ]":${name}`;
      case 'worktree':
        return `[worktree() => [Bash:"echo ${id} > ${id}.txt; ${work(one.seconds)}"]]:${name}`;
      // The slow branch wins only if the other loses its output to a full disk.
      case 'race':
        return `[race() => [[Bash:"true" -> Bash:"sleep 300"] || [Bash:"true" -> Bash:"${work(one.seconds)}"]]]:${name}`;
      case 'large':
        return `[Bash:"seq 30000":${name}n -> (if ${name}n contains "777")~> Bash(stdin="{${name}n}"):"cksum; ${work(0)}"]:${name}`;
      case 'agent':
        return `general-purpose:"${id} ${input}":${name}`;
      case 'approval':
        return `@${name}-gate:"${id}":${name}`;
      case 'question':
        return `@ask-human:"${id}":${name}`;
      case 'wait':
        return `[@wait("1s") -> Bash:"${work(0)}"]:${name}`;
      case 'parallel':
        return `[${one.parts.map((part) => step(part, item, input)).join(' || ')}]:${name}`;
      case 'sequence':
        return `[${chain(one.parts, item, input)}]:${name}`;
      case 'each':
        return `[Bash:"seq 3":${name}l -> each({${name}l}, as=${name}i, limit=2) => [${step(one.part, `${item}-{${name}i}`, input)}]]:${name}`;
    }
  }
  function chain(parts: Shape[], item: string, first: string): string {
    let input = first;
    const steps = parts.map((part) => {
      const name = `s${count + 1}`;
      const text = step(part, item, input);
      input = `{${name}}`;
      return text;
    });
    return steps.join(' ->\n');
  }
  return chain(shapes, '', '');
}

export function randomFlows(seed: number, count: number): string[] {
  return fc.sample(fc.array(shape, { minLength: 3, maxLength: 5 }).map(write), { seed, numRuns: count });
}
