// The settings are committed and shown in messages, so they name the variable that holds a key, and never the key.

const VENDORS_KEY = /\b((sk|gsk|csk|xai|pplx|nvapi|gh[pousr])[-_]|hf_|github_pat_|AIza)[\w-]*[A-Za-z\d]{20}/;

/** The parameters in which services take a key. */
const KEY_PARAMETER = /key|token|secret|password|auth|^sig(nature)?$|^code$/i;

/** For text that may have long ids of its own, as a URL's path or a model's name does. */
export function hasVendorsKey(text: string): boolean {
  return VENDORS_KEY.test(text);
}

/** Many keys are valid names. But a name is made of words, and a key has a long stretch of noise. */
export function looksLikeKey(text: string): boolean {
  const isNoise = (word: string): boolean =>
    word.length >= 28 || (word.length >= 16 && /\d.*[a-z].*\d/i.test(word));
  return /^(AIza[\w-]{35}|A[KS]IA[A-Z\d]{16})$/.test(text) || text.split(/[^a-z\d]/i).some(isNoise);
}

export function hasKeyInUrl(url: string): boolean {
  const { username, password, pathname, search, hash } = new URL(url);
  const parameters = [search, hash].flatMap((part) => [...new URLSearchParams(part.slice(1))]);
  return (
    Boolean(username || password) ||
    hasVendorsKey(pathname) ||
    parameters.some(([name, value]) => KEY_PARAMETER.test(name) || looksLikeKey(`${name} ${value}`))
  );
}
