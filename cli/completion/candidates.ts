import type { Argument, CommandUnknownOpts as Command, Option } from '@commander-js/extra-typings';
import { recentRuns } from '../../client/recent-runs';
import { openWorkspace } from '../../features';
import { listFlows } from '../../project/flow-list';

export interface Candidate {
  word: string;
  about?: string;
}

const MOST_RUNS = 50;

/** By the name of the argument. */
const VALUES: Record<string, () => Candidate[] | Promise<Candidate[]>> = {
  flow() {
    return listFlows(openWorkspace()).map(({ name, description }) => ({ word: name, about: description }));
  },
  async run() {
    const runs = await recentRuns(openWorkspace(), MOST_RUNS);
    return [
      { word: 'last', about: "this project's latest run" },
      ...runs.map(({ id, status }) => ({ word: id, about: status })),
    ];
  },
};

/** What may follow the words `before`, for a word that starts with `typed`. */
export async function candidates(program: Command, before: string[], typed: string): Promise<Candidate[]> {
  let command = program;
  let operands = 0;
  let awaitsValue: Option | undefined;
  for (const word of before) {
    const subcommand = operands === 0 && command.commands.find((one) => one.name() === word);
    if (awaitsValue) awaitsValue = undefined;
    else if (/^-./.test(word)) awaitsValue = takingValue(command, word);
    else if (subcommand) command = subcommand;
    else operands++;
  }
  const all = awaitsValue ? choicesOf(awaitsValue) : await wordsAt(command, operands, typed);
  return all.filter(({ word }) => word.startsWith(typed));
}

async function wordsAt(command: Command, operands: number, typed: string): Promise<Candidate[]> {
  const [, flag] = /^(--[^=]+)=/.exec(typed) ?? [];
  if (flag) return choicesOf(takingValue(command, flag)).map(({ word }) => ({ word: `${flag}=${word}` }));
  const help = command.createHelp();
  if (typed.startsWith('-'))
    return help
      .visibleOptions(command)
      .map(({ long = '', description }) => ({ word: long, about: description }));

  const argument = command.registeredArguments[operands];
  const subcommands = operands === 0 ? help.visibleCommands(command) : [];
  return [
    ...subcommands.map((one) => ({ word: one.name(), about: one.description() })),
    ...choicesOf(argument),
    ...((await VALUES[argument?.name() ?? '']?.()) ?? []),
  ];
}

function takingValue({ options }: Command, flag: string): Option | undefined {
  return options.find(({ long, short, required }) => required && (long === flag || short === flag));
}

function choicesOf(taker: Option | Argument | undefined): Candidate[] {
  return taker?.argChoices?.map((word) => ({ word })) ?? [];
}
