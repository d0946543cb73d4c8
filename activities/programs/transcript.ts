import type { Settings } from '../../project/settings/schema';
import { cut, oneLine } from '../../protocol/text';
import { usageOf } from '../models/cost';
import type { Reported } from '../models/tokens';
import type { Failure } from './failures';
import { Spending } from './spending';

const TOOL_OUTPUT_LENGTH = 2000;
/** Tools that only wait for a model, or that hand the work to a subagent whose own calls are seen. */
const ASKS_A_MODEL = /^(agent|task|web_?fetch|(google_)?web_?search)$/i;
/** The fields that say what a tool call is about, most telling first. */
const SUBJECTS = [
  'command',
  'pattern',
  'query',
  'url',
  'file_path',
  'filePath',
  'dir_path',
  'path',
  'description',
];

export type Ending = { reply: string } | { failure: Failure } | { isOverBudget: true };

/** What one invocation has printed so far, in terms that hold for every program. */
export class Transcript {
  session?: string;
  /** The program's own word on how it ended. It may not have exited yet. */
  ending?: Ending;
  /** A rate limit that the program is waiting out by itself. */
  limit?: Failure;
  /** When the account's limit ends, from a program that says so apart from its error. */
  resetsAt?: number;
  readonly spending = new Spending((tokens, model = this.model) => usageOf(model, tokens, this.settings));
  /** The counts that came with the start of the reply that is under way. */
  opening?: Reported;
  /** The model has responded, so the session holds the prompt. */
  hasBegun = false;
  /** What the model has said since its last tool call. */
  text = '';
  /** The model has ended its turn with `text`, from a program that says so before its result. */
  hasFinished = false;
  action = 'thinking';
  /** The tool calls are done, and the model is being asked what comes next. */
  isBetweenRequests = false;
  readonly runningTools = new Set<string>();
  /** How many replies of the model have begun. */
  replies = 0;
  /** The sandbox has kept its last request from the model. */
  isRequestHeld = false;
  private readonly askingTools = new Set<string>();
  private log = '';
  private isMidLine = false;

  constructor(
    public model: string,
    private readonly settings: Settings,
    /** Applied before text is cut, which could leave half a secret. */
    private readonly mask: (text: string) => string,
  ) {}

  /** The model has been asked, and its reply has not been counted. */
  get isMidRequest(): boolean {
    if (this.ending || this.limit || this.isRequestHeld) return false;
    return this.opening !== undefined || (this.hasBegun && this.runningTools.size === 0);
  }

  /** A tool call is running that could be left half done. */
  get isWorking(): boolean {
    return [...this.runningTools].some((id) => !this.askingTools.has(id));
  }

  /** A whole message. */
  said(text: string): void {
    this.text = '';
    this.line('');
    this.saying(text);
    this.line('');
  }

  /** A piece of a message. */
  saying(text: string): void {
    this.goesOn();
    this.spending.wrote(text.length);
    this.text += text;
    this.write(text);
  }

  toolStarted(id: string, name: string, input: Record<string, unknown> = {}): void {
    const subject = SUBJECTS.map((field) => input[field]).find((value) => typeof value === 'string');
    this.goesOn();
    this.spending.wrote(JSON.stringify(input).length);
    this.runningTools.add(id);
    if (ASKS_A_MODEL.test(name)) this.askingTools.add(id);
    this.text = '';
    this.action = oneLine(this.mask(`${name} ${subject ?? ''}`), 120);
    this.line(`→ ${this.action}`);
  }

  toolEnded(id: string, output = ''): void {
    this.spending.read(output.length);
    this.runningTools.delete(id);
    this.line(cut(this.mask(output.trimEnd()), TOOL_OUTPUT_LENGTH).replace(/^(?=.)/gm, '  '));
    this.isBetweenRequests = this.runningTools.size === 0;
    if (this.isBetweenRequests) this.action = 'thinking';
  }

  /** Adds a line of its own to the log. */
  line(text: string): void {
    this.write(`${this.isMidLine ? '\n' : ''}${text && `${text}\n`}`);
  }

  /** What has been added to the log since the last call. */
  takeLog(): string {
    const { log } = this;
    this.log = '';
    return log;
  }

  goesOn(): void {
    if (!this.hasBegun || this.isBetweenRequests) {
      this.spending.replyBegan();
      this.replies++;
    }
    this.hasBegun = true;
    this.isBetweenRequests = this.hasFinished = false;
    this.ending = this.limit = undefined;
  }

  private write(text: string): void {
    this.log += this.mask(text);
    if (text) this.isMidLine = !text.endsWith('\n');
  }
}
