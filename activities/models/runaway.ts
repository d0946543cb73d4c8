import { ServiceError } from './provider';

/** A reply is stuck once this much of its end is one passage over and over. */
const STUCK_CHARS = 16_000;
const LONGEST_PASSAGE_CHARS = 4000;
const CHARS_BETWEEN_CHECKS = 1000;
/** About twice the longest reply of any hosted model. */
const MOST_CHARS = 1_000_000;

/** Watches a reply as it comes in. A local server may have no limit of its own, and then no budget sets one. */
export class RunawayWatch {
  isStuck = false;
  private chars = 0;
  private tail = '';

  add(part: string): void {
    this.chars += part.length;
    if (this.chars > MOST_CHARS)
      throw new ServiceError('invalid', "the model's reply did not end within a million characters");
    this.tail += part;
    if (this.tail.length < STUCK_CHARS + CHARS_BETWEEN_CHECKS) return;
    this.tail = this.tail.slice(-STUCK_CHARS);
    // A text repeats if it matches itself when it is shifted.
    this.isStuck ||= this.tail.slice(0, -1).includes(this.tail.slice(LONGEST_PASSAGE_CHARS));
  }
}
