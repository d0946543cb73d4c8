import { dirname, join, relative } from 'node:path';
import ts from 'typescript';
import { edge, type Truth } from './compiler';

/** Builds the program of a `tsconfig.json`, and asks its checker where each import and each call leads. */
export function typescriptTruth(root: string, configPath: string): Truth {
  const path = join(root, configPath);
  const { config } = ts.readConfigFile(path, ts.sys.readFile);
  const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, dirname(path));
  const program = ts.createProgram(fileNames, options);
  const checker = program.getTypeChecker();
  // The checker makes some declarations up, and they are in no file.
  const pathOf = (node: ts.Node): string => relative(root, node.getSourceFile()?.fileName ?? root);
  const sources = program.getSourceFiles().filter((file) => !/^\.\.|node_modules\//.test(pathOf(file)));
  const files = new Set(sources.map(pathOf));
  const [imports, expected, allowed] = [new Set<string>(), new Set<string>(), new Set<string>()];

  for (const source of sources) {
    const from = pathOf(source);
    const resolved = (specifier: ts.StringLiteralLike): string | undefined => {
      const mode = program.getModeForUsageLocation(source, specifier);
      const found = ts.resolveModuleName(
        specifier.text,
        source.fileName,
        options,
        ts.sys,
        undefined,
        undefined,
        mode,
      );
      return found.resolvedModule?.resolvedFileName;
    };
    const addImport = (file: string | undefined): void => {
      if (file && files.has(relative(root, file))) imports.add(edge(from, relative(root, file)));
    };
    const addCall = (call: ts.CallLikeExpression, callee: ts.Node): void => {
      const name = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
      const site = `${from}:${source.getLineAndCharacterOfPosition(name.getStart()).line + 1}`;
      const edgesTo = (declarations: ts.Node[]): string[] =>
        declarations
          .filter((one) => files.has(pathOf(one)))
          .map((one) => edge(site, `${pathOf(one)}:${nameOf(one)}`));
      const symbol = checker.getSymbolAtLocation(name);
      const isAlias = symbol && symbol.flags & ts.SymbolFlags.Alias;
      const declarations = (isAlias ? checker.getAliasedSymbol(symbol) : symbol)?.declarations ?? [];
      const signature = checker.getResolvedSignature(call)?.declaration;
      for (const one of edgesTo(declarations.filter(isCallable))) expected.add(one);
      // Through a variable, a call means both the variable and the function that it holds.
      for (const one of edgesTo([...declarations, ...(signature ? [signature] : [])])) allowed.add(one);
    };
    const visit = (node: ts.Node): void => {
      if (ts.isStringLiteralLike(node) && isSpecifier(node)) addImport(resolved(node));
      else if (ts.isCallExpression(node) || ts.isNewExpression(node)) addCall(node, node.expression);
      else if (ts.isJsxOpeningLikeElement(node)) addCall(node, node.tagName);
      else if (ts.isTaggedTemplateExpression(node)) addCall(node, node.tag);
      ts.forEachChild(node, visit);
    };
    visit(source);
    for (const { fileName } of source.referencedFiles) addImport(join(dirname(source.fileName), fileName));
  }
  return { files, imports, importer: (file) => file, calls: { expected, allowed } };
}

function isSpecifier({ parent }: ts.Node): boolean {
  if (ts.isCallExpression(parent)) return /^(import|require)$/.test(parent.expression.getText());
  if (ts.isLiteralTypeNode(parent)) return ts.isImportTypeNode(parent.parent);
  return (
    ts.isImportDeclaration(parent) || ts.isExportDeclaration(parent) || ts.isExternalModuleReference(parent)
  );
}

/** A class, or a function or method that is written out. */
function isCallable(node: ts.Node): boolean {
  const value = ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node) ? node.initializer : node;
  return value !== undefined && (ts.isFunctionLike(value) || ts.isClassLike(value));
}

function nameOf(node: ts.Node): string {
  if (ts.isConstructorDeclaration(node)) return 'constructor';
  const name = ts.getNameOfDeclaration(node as ts.Declaration);
  return name?.getText() ?? 'default';
}
