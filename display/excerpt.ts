// The few lines of a long log that say why it failed.

/** How a tool reports a failure. */
interface Report {
  /** The line with which it begins. */
  start: RegExp;
  /** Which of the lines after that tell anything, if not all. */
  keep?: RegExp;
}

/** The first that a log has is used. */
const REPORTS: Report[] = [
  // Jest, Vitest and TAP
  { start: /^\s*● (?!Console$)|^\s*FAIL .* > |^\s*not ok \d/ },
  // pytest, which repeats the source of each test
  { start: /^_+ \S.* _+$/, keep: /^(_+ \S.* _+$|>|E |\S+:\d+: )/ },
  // go test
  { start: /^\s*--- FAIL: |^\s+\S+_test\.go:\d+: |^panic: |^\S+\.go:\d+:\d+: / },
  // cargo test
  { start: /^thread '.*panicked at / },
  // Compilers and linters
  { start: /^error(\[\w+\])?: |[:-] (fatal )?error( TS\d+)?: |^\s+\d+:\d+\s+error / },
  // An exception
  { start: /^\s*[\w.]*(Error|Exception)( \[\w+\])?: / },
];

const NOISE = [
  // Blank lines, rules, and marks under a line of source
  /^[\s\-=_~^|⎯]*$/,
  // What passed
  /^\s*([✓✔√] |ok\s|PASS\b|--- (PASS|SKIP)|=== (RUN|PAUSE|CONT|NAME))| \.\.\. ok$| PASSED\b/,
  // The source around the line at fault
  /^\s+\d+ \|/,
  // Frames of other people's code
  /^\s+at .*(node_modules|node:|<anonymous>\)$)/,
  /^(note: run with `RUST_BACKTRACE|failures:$|FAIL$|---- .* stdout ----$|npm (error|ERR!) A complete log)/,
];

const TOTALS =
  /^\s*Tests:? .*\d+ failed|^=* ?\d+ (failed|errors?)\b.* in \d|^test result: FAILED|^Found \d+ errors?|^✖ \d+ problems?/;

/** What Tenuto adds to a command's error, to say what it kept from the command. */
const ADVICE = /^(The sandbox |A permission rule keeps |Not given from \.env: )/;

/** Patterns see no more of a line, and no screen shows more. */
const LONGEST_LINE = 2000;
const SHORT_ERROR = 160;

/**
 * At most `room` rows of a log: all of it if it fits, else its first failures and its totals, else its end.
 * `rowsOf` breaks a line into rows.
 */
export function excerptOf(log: string, room: number, rowsOf = (line: string): string[] => [line]): string[] {
  const all = log.split('\n').flatMap((line) => line.slice(0, LONGEST_LINE).trimEnd() || []);
  const whole = all.length <= room ? all.flatMap(rowsOf) : undefined;
  if (whole && whole.length <= room) return whole;

  const lines = withoutPassedGoTests(all).filter((line) => !NOISE.some((noise) => noise.test(line)));
  const totals = lines.findLastIndex((line) => TOTALS.test(line));
  const advice = lines.find((line) => ADVICE.test(line));
  const closing = [lines[totals], advice]
    .flatMap((line) => (line === undefined ? [] : rowsOf(bare(line))))
    .slice(0, Math.floor(room / 2));
  const body = lines.filter((line, index) => index !== totals && !ADVICE.test(line));
  const left = room - closing.length;

  const report = REPORTS.find(({ start }) => body.some((line) => start.test(line)));
  if (!report) return [...endOf(body.length > 0 ? body : all, left, rowsOf), ...closing];
  const first = body.findIndex((line) => report.start.test(line));
  const told = body
    .slice(first, first < totals ? totals : undefined)
    .filter((line) => report.keep?.test(line) ?? true);
  return [...startOf(unindented(told.slice(0, left).map(bare)), left, rowsOf), ...closing];
}

/** An error in a line or two: what happened, and the line of its log that says most. */
export function reasonOf(error: string): string {
  if (error.length <= SHORT_ERROR) return error;
  const [cause = '', ...log] = error.split('\n');
  return [cause, ...excerptOf(log.join('\n'), 1)].join('\n');
}

/** Whole lines only, unless the first is too long by itself. */
function startOf(lines: string[], room: number, rowsOf: (line: string) => string[]): string[] {
  const rows: string[] = [];
  for (const more of lines.map(rowsOf)) {
    if (rows.length > 0 && rows.length + more.length > room) break;
    rows.push(...more);
  }
  return rows.slice(0, room);
}

function endOf(lines: string[], room: number, rowsOf: (line: string) => string[]): string[] {
  const rows: string[] = [];
  for (const more of lines.slice(-room).map(rowsOf).reverse()) {
    if (rows.length > 0 && rows.length + more.length > room) break;
    rows.unshift(...more);
  }
  return rows.slice(0, room);
}

/** `go test -v` prints what a test logs before it says whether the test passed. */
function withoutPassedGoTests(lines: string[]): string[] {
  const passed = new Set(lines.flatMap((line) => /^\s*--- (?:PASS|SKIP): (\S+)/.exec(line)?.[1] ?? []));
  let isPassing = false;
  return lines.filter((line) => {
    const test = /^=== \w+ +(\S+)/.exec(line)?.[1];
    if (test !== undefined) isPassing = passed.has(test);
    else if (!line.startsWith(' ')) isPassing = false;
    return !isPassing;
  });
}

/** A heading without the rules on its sides. */
function bare(line: string): string {
  return /^[=_]+ (.*) [=_]+$/.exec(line)?.[1] ?? line;
}

function unindented(lines: string[]): string[] {
  const indent = Math.min(...lines.map((line) => line.search(/\S/)));
  return lines.map((line) => line.slice(indent));
}
