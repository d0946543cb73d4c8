import { dotenvOnly, type Variables } from '../../project/variables';
import type { ActivityContext } from '../context';
import { allowLine } from '../sandbox/allow-line';
import { agentVariables } from '../sandbox/variables';

/** The last line of a key that lacks its quotes reads as a name with the value `=` or none. It must not be shown. */
const NO_VALUE = /^=*$/;

/** Tenuto's own settings are no command's business. */
function isWorthNaming([name, value]: [string, string]): boolean {
  return !NO_VALUE.test(value) && !name.startsWith('TENUTO_');
}

/**
 * A `Bash` step's variables, and what to add to its error if it fails. Of `.env` it gets those `named`, or all if
 * there is no list. A real variable would win over the `.env.test` that a test runner loads.
 */
export function stepVariables(
  activity: ActivityContext,
  named?: string[],
): { env: Variables; withheld: string } {
  const wanted = named && new Set(named);
  const fromFile = Object.entries(dotenvOnly(activity.environment));
  const given = fromFile.filter(([name]) => !wanted || wanted.has(name));
  const left = fromFile.filter(isWorthNaming).flatMap(([name]) => (!wanted || wanted.has(name) ? [] : name));
  return {
    env: { ...activity.environment.shell, ...Object.fromEntries(given), TENUTO_RUN: activity.context.run },
    withheld:
      left.length > 0
        ? `\nNot given from .env: ${left.join(', ')}. If the command needs one, name it there, as in \`NAME=$NAME command\`, or list it in a flow's \`env\`.`
        : '',
  };
}

/** The same in a sandbox, where the shell's secrets are left out too, unless they are `named`. */
export function sandboxedStepVariables(
  activity: ActivityContext,
  named = Object.keys(activity.environment.dotenv),
): { env: Variables; withheld: string } {
  const env: Variables = { ...agentVariables(activity, { env: named }), TENUTO_RUN: activity.context.run };
  const left = Object.entries(activity.environment.dotenv)
    .filter(isWorthNaming)
    .flatMap(([name]) => (name in env ? [] : name));
  return {
    env,
    withheld: left[0] ? `\nNot given from .env: ${left.join(', ')}. ${allowLine('env', 'NAME')}` : '',
  };
}
