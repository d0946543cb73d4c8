// @vscode/ripgrep uses `import.meta`, which jest cannot convert. This finds the same program.
exports.rgPath = require.resolve(`@vscode/ripgrep-${process.platform}-${process.arch}/bin/rg`);
