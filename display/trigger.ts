import type { EventFilter } from '../dsl/triggers/trigger';

/** Such as `file inbox/*.md`. */
export function describeFilter(on: EventFilter): string {
  switch (on.source) {
    case 'file':
      return `file ${on.pattern}`;
    case 'push':
      return `push ${on.branch}`;
    case 'webhook':
      return 'webhook';
    case 'github':
      return `github ${on.event}${on.label === undefined ? '' : `, label ${on.label}`}`;
  }
}
