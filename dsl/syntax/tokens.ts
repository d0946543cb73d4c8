import type { Span } from '../source/source';
import type { Data, Field, Option } from './data';
import type { Expression } from './expression';
import type { Name } from './scanner';
import type { Text } from './text';

/** Where a token stands. A line that begins inside a string continues the line on which the string began. */
export interface Place {
  span: Span;
  /** Equal for tokens on one line, and greater for later lines. */
  row: number;
  /** The indentation of that line. */
  indent: number;
}

/** `a:b(options):"prompt":capture`. Whether the `b` of a bare `a:b` is a capture is decided later. */
export interface StepToken extends Place {
  kind: 'step';
  /** The first has its `$` or `@`. */
  segments: [Name, ...Name[]];
  options?: { list: Option[]; span: Span };
  prompt?: Text;
  capture?: Name;
}

export interface ConditionToken extends Place {
  kind: 'condition';
  /** Between the parentheses. */
  inside: Span;
  /** The condition as a question for a model: without `if`, and without quotes around all of it. */
  prose: Text;
  /** Absent when the condition can only be prose. */
  expression?: Expression;
  capture?: Name;
}

export interface CloseToken extends Place {
  kind: ']';
  capture?: Name;
}

export interface MarkToken extends Place {
  kind: '[' | '->' | '||' | '~>' | '=>';
}

/** Text that is no token, for the parser to report: it may be a custom operator. */
export interface StrayToken extends Place {
  kind: 'stray';
}

/** Text whose problem has been reported. It stands in for a step, so that no further errors follow from it. */
export interface BrokenToken extends Place {
  kind: 'broken';
  capture?: Name;
}

export type Token = StepToken | ConditionToken | CloseToken | MarkToken | StrayToken | BrokenToken;

/** What may stand between steps without being one. */
export type Declaration = Place &
  (
    | { kind: 'agents'; agents: Field[] }
    | { kind: 'constant'; name: Name; value: Data }
    | { kind: 'action'; name: Name; tokens: Token[] }
    | { kind: 'schedule'; options: Option[]; isFirst: boolean }
    | { kind: 'trigger'; options: Option[]; isFirst: boolean }
  );

export interface Comment extends Place {
  kind: 'comment';
}

export interface Lexed {
  /** The flow text, up to the line that ends it. */
  span: Span;
  tokens: Token[];
  declarations: Declaration[];
  /** Those between tokens. A comment inside a token or a declaration is part of its text. */
  comments: Comment[];
}

/** A token before the lexer has given it its place. */
export type Unplaced<T> = T extends Place ? Omit<T, keyof Place> : never;
