import type { Span } from '../source/source';
import type { Name } from './scanner';
import type { BrokenToken, CloseToken, ConditionToken, MarkToken, StepToken } from './tokens';

/** How many brackets, actions and calls are open around something, and how many arms. */
export interface Depth {
  brackets: number;
  arms: number;
}

interface Named {
  token: StepToken;
  /** As written, without its capture. */
  name: string;
  /** Of the name. */
  span: Span;
  capture?: Name;
}

export interface StepItem extends Named {
  kind: 'step';
  depth: Depth;
  isJumpedTo?: boolean;
}

export interface JumpItem extends Named {
  kind: 'jump';
  target: StepItem;
}

/** Each use of an action has its own copy of the action's items. */
export interface ActionItem extends Named {
  kind: 'action';
  items: Item[];
}

/** Brackets. With a `header`, as in `race() => [ … ]`, they are a block. */
export interface GroupItem {
  kind: 'group';
  span: Span;
  header?: StepToken;
  open: MarkToken;
  items: Item[];
  close?: CloseToken;
  capture?: Name;
}

export interface ParallelItem {
  kind: 'parallel';
  span: Span;
  branches: Item[];
  capture?: undefined;
}

export interface ChoiceItem {
  kind: 'choice';
  span: Span;
  arms: ArmItem[];
  capture?: undefined;
}

export interface ArmItem {
  tests: [TestItem, ...TestItem[]];
  /** The operator before it. */
  operator?: MarkToken;
  /** Empty when the arm only keeps a result. */
  items: Item[];
}

export interface TestItem {
  kind: 'test';
  token: ConditionToken;
  capture?: Name;
}

export type Item = StepItem | JumpItem | ActionItem | GroupItem | ParallelItem | ChoiceItem | BrokenToken;

/** In lower case, as keywords are compared. */
export function keywordOf(token: StepToken): string {
  return token.segments[0].text.toLowerCase();
}

export function endsInJump(item: Item | undefined): boolean {
  return item?.kind === 'jump' || (item?.kind === 'group' && !item.header && endsInJump(item.items.at(-1)));
}
