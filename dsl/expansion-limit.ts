import type { Reporter } from './diagnostics/reporter';
import { MAX_COPIED_CHARACTERS, MAX_COPIED_STEPS } from './limits';
import type { Span } from './source/source';

/** Counts what is copied into the compiled flow, because a few lines that use each other twice make billions. */
export class ExpansionLimit {
  private steps = 0;
  private characters = 0;

  constructor(private readonly reporter: Reporter) {}

  count(use: Span, copy: { steps?: number; characters: number }): void {
    this.steps += copy.steps ?? 0;
    this.characters += copy.characters;
    if (this.steps > MAX_COPIED_STEPS) this.reporter.giveUp(use, 'too-many-steps');
    if (this.characters > MAX_COPIED_CHARACTERS) this.reporter.giveUp(use, 'too-much-text');
  }
}
