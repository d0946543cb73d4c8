const PLACEHOLDER = /\$\{(\w+)\}|(\\?)\$(?:ARGUMENTS\[(\d+)\]|(\w+))/g;
const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
/** A short skill and a long argument must not multiply to more than this. */
const MAX_ADDED_CHARS = 200_000;

interface Values {
  args: string;
  /** Of the arguments, in their order. */
  names: string[];
  variables: Record<string, string>;
}

/** Fills a skill's placeholders in one pass, so that no argument is read for placeholders of its own. */
export function withArguments(body: string, { args, names, variables }: Values): string {
  const words = (args.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
  const known = new Map(Object.entries(variables));
  const valueOf = (key: string): string | undefined => {
    if (key === 'ARGUMENTS') return args;
    return /^\d+$/.test(key) ? words[Number(key)] : (words[names.indexOf(key)] ?? '');
  };
  let added: number | undefined;
  const text = body.replace(
    PLACEHOLDER,
    (whole, variable?: string, escape?: string, index?: string, name?: string) => {
      if (variable) return known.get(variable) ?? whole;
      const key = index ?? name ?? '';
      if (!/^(\d+|ARGUMENTS)$/.test(key) && !names.includes(key)) return whole;
      if (escape) return whole.slice(1);
      const value = valueOf(key);
      if (value === undefined || (added ?? 0) > MAX_ADDED_CHARS) return whole;
      added = (added ?? 0) + value.length;
      return value;
    },
  );
  return added === undefined && args ? `${text}\n\nARGUMENTS: ${args}` : text;
}
