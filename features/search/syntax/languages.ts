import { extname } from 'node:path';

const EXTENSIONS = {
  typescript: 'ts mts cts',
  tsx: 'tsx',
  javascript: 'js mjs cjs jsx',
  python: 'py pyi pyw',
  go: 'go',
  rust: 'rs',
  java: 'java',
  c: 'c',
  // A header may be either, and the grammar of C++ reads both.
  cpp: 'h cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp cu cuh',
  'c-sharp': 'cs',
  ruby: 'rb rake gemspec ru',
  php: 'php',
  bash: 'sh bash',
};

/** A language that has a grammar. */
export type Language = keyof typeof EXTENSIONS;

/** How a file is read. In `code` with no grammar, definitions are guessed from its lines. */
export type Syntax = Language | 'code' | 'markdown' | 'text';

const OTHERS = {
  code: `kt kts scala sc swift dart ex exs erl lua zig hs ml mli fs clj cljs groovy gradle jl r pl pm m mm nim cr
    v sol vue svelte astro zsh fish bats ps1 sql proto graphql gql tf elm gleam vb`,
  markdown: 'md mdx markdown',
};

const BY_EXTENSION = new Map(
  Object.entries({ ...EXTENSIONS, ...OTHERS }).flatMap(([syntax, extensions]) =>
    extensions.split(/\s+/).map((extension) => [`.${extension}`, syntax as Syntax]),
  ),
);

export function syntaxOf(path: string): Syntax {
  return BY_EXTENSION.get(extname(path).toLowerCase()) ?? 'text';
}

export function hasGrammar(syntax: Syntax): syntax is Language {
  return syntax in EXTENSIONS;
}

export function languageOf(path: string): Language | undefined {
  const syntax = syntaxOf(path);
  return hasGrammar(syntax) ? syntax : undefined;
}

export function isCode(syntax: Syntax): boolean {
  return syntax !== 'text' && syntax !== 'markdown';
}
