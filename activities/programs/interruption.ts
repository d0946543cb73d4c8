import { personMessagesIn } from '../../protocol/person-messages';
import { RequestHold } from '../sandbox/network/hold';
import { isInterrupted } from '../steering/interruption';
import type { Launch } from './command';
import type { Transcript } from './transcript';

/** For the program to print, and to store in its session, all that came before the request. */
const SETTLE_MS = 500;

/**
 * Finds the moment to stop a program for a person: after its tool calls, and before its next request. The sandbox
 * keeps that request from leaving. With no sandbox it may have left, and is broken off.
 */
export class Interruption {
  private readonly hold: RequestHold;
  /** How many replies had begun when the hold was placed. */
  private repliesBefore?: number;
  private caughtAt?: number;

  constructor(
    private readonly launch: Launch,
    private readonly transcript: Transcript,
    private readonly isSandboxed: () => boolean,
  ) {
    this.hold = new RequestHold(launch.job.path);
  }

  isDue(): boolean {
    const { launch, transcript, hold } = this;
    if (transcript.ending || !isInterrupted(launch.log) || !launch.job.has('started')) return false;
    // The prompt would be sent again, though the session may have stored it.
    if (!transcript.hasBegun && launch.session && personMessagesIn(launch.prompt).length > 0) return false;
    if (this.repliesBefore === undefined) hold.place();
    this.repliesBefore ??= transcript.replies;
    if (!hold.hasCaught()) {
      // One request may have been on its way. More show that the program reaches its model by some other way.
      const isLeaky = !this.isSandboxed() || transcript.replies > this.repliesBefore + 1;
      return isLeaky && transcript.isBetweenRequests;
    }
    const waitedMs = performance.now() - (this.caughtAt ??= performance.now());
    // A command that runs beside the requests, such as a server, may never end.
    transcript.isRequestHeld = waitedMs > (transcript.isWorking ? launch.stallMs : SETTLE_MS);
    return transcript.isRequestHeld;
  }
}
