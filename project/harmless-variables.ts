/** Words that have a secret's word in them by chance. */
const ORDINARY_WORDS =
  /TOKENI[SZ]ER|TIKTOKEN|KEY(BOARD|MAP|TIMEOUT|WORD|RING_BACKEND)|HOTKEY|MONKEY(?=PATCH|TYPE)|COOKIECUTTER/gi;
const SWITCH = /^(0|1|true|false|yes|no|on|off)$/i;
/** A name that counts something, as in MAX_THINKING_TOKENS or API_KEY_HELPER_TTL_MS. */
const AMOUNT = /(^|_)(TOKENS|MAX|LIMIT|TTL|TIMEOUT|MS|SECONDS|MINUTES|LENGTH)(_|$)/i;

/** The part of a variable's name that could mark it as secret. It is empty if the value is a switch or an amount. */
export function suspectPart(name: string, value: string): string {
  const isSetting = SWITCH.test(value) || (AMOUNT.test(name) && /^\d{1,9}$/.test(value));
  return isSetting ? '' : name.replace(ORDINARY_WORDS, '');
}
