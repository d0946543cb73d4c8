// Each real toolchain in the sandbox, with a package from its default registry and one from a private registry.
// `npm run test:toolchains` runs this.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { hash, Registries, TOKEN } from '../sandbox/registries';
import { type Folder, useWorld } from '../support/world';
import { bash, resultsOf } from '../tools/calls';

jest.setTimeout(600_000);

const world = useWorld();

const HOSTS = [
  'registry.npmjs.org',
  'pypi.org',
  'index.crates.io',
  'proxy.golang.org',
  'repo.maven.apache.org',
  'private.test',
  'files.test',
];
const BASIC = `Basic ${Buffer.from(`me:${TOKEN}`).toString('base64')}`;
const ZIP = (paths: string) =>
  `python3 -c 'import sys, zipfile; z = zipfile.ZipFile("archive", "w"); [z.write(name) for name in sys.argv[1:]]; z.close()' $(find ${paths} -type f)`;
/** Version managers look for their toolchains in the home. */
const TOOLCHAINS = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  JAVA_HOME: process.env.JAVA_HOME,
};

let net: Registries;

beforeEach(async () => {
  net = await new Registries(world).open(HOSTS);
});

/** Runs `command` as an agent, and checks that the token shows nowhere. Then `again` runs as a step, in a new run. */
async function inside(folder: Folder, command: string, again = 'true') {
  const look = 'env; grep -rsa sword[f]ish ~ . "$TENUTO_SCRATCH"; true';
  const [result, seen] = await resultsOf(world, folder, [bash(`set -e; ${command}`), bash(look)]);
  if (result.isError) throw new Error(String(result.content));
  expect(JSON.stringify([result, seen])).not.toContain(TOKEN);
  expect((await folder.run(`Bash(sandbox=true):"exec >&2; ${again}"`)).error).toBeNull();
  expect(
    net.requests.filter(({ url, authorization }) => authorization && !url.includes('private.test')),
  ).toEqual([]);
  const scratch = join(world.tenutoHome, 'scratch');
  expect(readdirSync(scratch).filter((run) => existsSync(join(scratch, run, '.provided', 'cache')))).toEqual(
    [],
  );
  return result.content;
}

async function outside(folder: Folder, command: string) {
  const { code, stdout, stderr } = await folder.spawn('bash', ['-ec', command]).ended;
  if (code !== 0) throw new Error(stdout + stderr);
  return stdout;
}

test('pnpm, in one package of a workspace that the user installs too', async () => {
  for (const name of ['left', 'right', 'last']) net.npm('https://registry.npmjs.org', name);
  net.npm('https://private.test', '@acme/own');
  net.logins.set('private.test', `Bearer ${TOKEN}`);
  net.home.write({
    '.npmrc': `cafile=${net.home.env.SSL_CERT_FILE}\n@acme:registry=https://private.test/\n//private.test/:_authToken=${TOKEN}`,
  });
  const app = net
    .project({
      'pnpm-workspace.yaml': 'packages: [app]',
      'package.json': '{}',
      'app/package.json': '{"name": "app"}',
    })
    .within('app');
  await outside(app, 'pnpm add left');
  await inside(
    app,
    'pnpm add right @acme/own; echo "// changed" >> node_modules/left/index.js',
    'pnpm install --frozen-lockfile',
  );
  expect(
    await outside(app, `pnpm add last > /dev/null; node -p 'require("right") + require("@acme/own")'`),
  ).toBe('right@acme/own\n');
  expect(await outside(net.home, 'grep -rl "// changed" .local/share/pnpm || true')).toBe('');
  expect(app.read('../pnpm-lock.yaml')).not.toMatch(/127\.0\.0\.1|sandbox/);
});

describe('Python', () => {
  function wheel(index: string, name: string, files: string) {
    const info = `${name}-1.0.dist-info`;
    const archive = net.pack(
      {
        [`${name}.py`]: `NAME = '${name}'`,
        [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
        [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        [`${info}/RECORD`]: `${name}.py,,\n${info}/METADATA,,\n${info}/WHEEL,,\n${info}/RECORD,,\n`,
      },
      ZIP(`${name}*`),
    );
    const file = `${name}-1.0-py3-none-any.whl`;
    net.serve({
      [`${index}/${name}/`]: `<a href="${files}/${file}#sha256=${hash('sha256', archive)}">${file}</a>`,
      [`${files}/${file}`]: archive,
    });
  }
  const use = `.venv/bin/python -c 'import left, own; print(left.NAME, own.NAME)'`;

  beforeEach(() => {
    for (const name of ['pip', 'left']) wheel('https://pypi.org/simple', name, 'https://files.test');
    wheel('https://private.test/py/simple', 'own', 'https://private.test/py/files');
    net.logins.set('private.test', BASIC);
  });

  test('pip', async () => {
    net.home.write({
      '.config/pip/pip.conf': `[global]\nextra-index-url =\n  https://me:${TOKEN}@private.test/py/simple\n`,
    });
    const folder = net.project({}, { PIP_DISABLE_PIP_VERSION_CHECK: '1' });
    await inside(folder, 'python3 -m venv .venv; .venv/bin/pip install left own', use);
    expect(await outside(folder, use)).toBe('left own\n');
  });

  test('uv, also from its lockfile alone', async () => {
    net.home.write({
      '.config/uv/uv.toml': '[[index]]\nurl = "https://private.test/py/simple"',
      '.netrc': `machine private.test\n  login me\n  password ${TOKEN}\n`,
    });
    const folder = net.project({
      'pyproject.toml': '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"',
    });
    await inside(folder, 'uv add left own', 'rm -r .venv; uv sync --frozen');
    expect(await outside(folder, `uv sync --locked; ${use}`)).toBe('left own\n');
  });
});

test("cargo, which uses the user's own downloads", async () => {
  const crate = (index: string, name: string, files: string, more = {}) => {
    const archive = net.pack(
      {
        [`${name}-1.0.0/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "1.0.0"`,
        [`${name}-1.0.0/src/lib.rs`]: `pub const NAME: &str = "${name}";`,
      },
      `tar czf archive ${name}-1.0.0`,
    );
    net.serve({
      [`${index}/config.json`]: JSON.stringify({ dl: files, ...more }),
      [`${index}/${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`]: JSON.stringify({
        name,
        vers: '1.0.0',
        deps: [],
        features: {},
        cksum: hash('sha256', archive),
      }),
      [`${files}/${name}/1.0.0/download`]: archive,
    });
  };
  for (const name of ['left', 'right']) crate('https://index.crates.io', name, 'https://files.test');
  crate('https://private.test/index', 'ours', 'https://private.test/files', { 'auth-required': true });
  net.logins.set('private.test', TOKEN);
  net.home.write({
    '.cargo/config.toml':
      '[registry]\nglobal-credential-providers = ["cargo:token"]\n[registries.acme]\nindex = "sparse+https://private.test/index/"',
    '.cargo/credentials.toml': `[registries.acme]\ntoken = "${TOKEN}"`,
  });
  const app = net
    .project(
      {
        'Cargo.toml': '[workspace]\nmembers = ["app"]\nresolver = "2"',
        'app/Cargo.toml':
          '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\nleft = "1"',
        'app/src/main.rs': 'fn main() { println!("{} {} {}", left::NAME, right::NAME, ours::NAME) }',
      },
      TOOLCHAINS,
    )
    .within('app');
  await outside(app, 'cargo fetch');
  await inside(app, 'cargo add right; cargo add ours --registry acme; cargo test', 'cargo build');
  expect(net.requests.filter(({ url }) => url.endsWith('left/1.0.0/download'))).toHaveLength(1);
  expect(await outside(app, 'cargo run -q --locked')).toBe('left right ours\n');
});

test("go, which uses the user's own downloads", async () => {
  const module = (proxy: string, name: string) => {
    const [path, mod] = [`example.test/${name}`, `module example.test/${name}\n`];
    const archive = net.pack(
      { [`${path}@v1.0.0/go.mod`]: mod, [`${path}@v1.0.0/a.go`]: `package ${name}\nconst Name = "${name}"` },
      ZIP('example.test'),
    );
    const at = `${proxy}/${path}/@v`;
    net.serve({
      [`${at}/list`]: 'v1.0.0\n',
      [`${at}/v1.0.0.info`]: '{"Version": "v1.0.0"}',
      [`${at}/v1.0.0.mod`]: mod,
      [`${at}/v1.0.0.zip`]: archive,
    });
  };
  for (const name of ['left', 'right']) module('https://proxy.golang.org', name);
  module('https://private.test/go', 'own');
  net.logins.set('private.test', BASIC);
  const folder = net.project(
    {
      'go.mod': 'module app\ngo 1.21',
      'main.go':
        'package main\nimport ("example.test/left"; "example.test/right"; "example.test/own")\nfunc main() { println(left.Name, right.Name, own.Name) }',
    },
    {
      GOPROXY: `https://me:${TOKEN}@private.test/go,https://proxy.golang.org`,
      GONOSUMDB: 'example.test',
      GOFLAGS: '-buildvcs=false',
    },
  );
  await outside(folder, 'go get -modcacherw example.test/left');
  await inside(folder, 'go get example.test/right example.test/own; go build', 'go mod download');
  expect(net.requests.filter(({ url }) => url.endsWith('.org/example.test/left/@v/v1.0.0.zip'))).toHaveLength(
    1,
  );
  expect(await outside(folder, './app 2>&1')).toBe('left right own\n');
});

test('a failure is explained by the line that would allow it, and by no other', async () => {
  const local = net.local.http;
  const port = `allow: { ports: [${new URL(local).port}] }`;
  const host = 'allow: { hosts: [files.test] }';
  net.logins.set('registry.npmjs.org', 'none');
  net.home.write({ '.npmrc': 'fetch-retries=0\nupdate-notifier=false' });
  const cases: [string, string?][] = [
    [`npm view left --registry ${local}`, port],
    [`pnpm add left --registry ${local} --config.fetch-retries=0`, port],
    [`pip download left --retries 1 -i ${local}`, port],
    [`UV_HTTP_RETRIES=0 uv pip compile - -i ${local} <<< left`, port],
    [`CARGO_NET_RETRY=0 cargo info left --index sparse+${local}/`, port],
    [`GOPROXY=${local} go list -m example.test/left@v1.0.0`, port],
    ['UV_HTTP_RETRIES=0 uv pip compile - -i https://files.test <<< left', host],
    ['pnpm add left', '//HOST/:_authToken'],
    ['uv venv ~/venv', 'allow: { write: [~/venv] }'],
    ['cargo new ~/made', 'allow: { write: [~/made] }'],
    ['git config core.hooksPath .husky/_', 'since it controls git'],
    ['echo Look at ~/.npmrc; false'],
  ];
  const folder = net.project({ 'package.json': '{}' }, TOOLCHAINS);
  await outside(folder, 'git init -q');
  const results = await resultsOf(
    world,
    folder,
    cases.map(([command]) => bash(command)),
  );
  const hints = results.map(({ content }) => String(content).match(/^The sandbox .*/gm) ?? content);
  expect(hints).toEqual(
    cases.map(([, hint]) => (hint ? [expect.stringContaining(hint)] : expect.any(String))),
  );
});

describe('the JVM', () => {
  const pom = (name: string, more = '') =>
    `<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>${name}</artifactId><version>1</version>${more}</project>`;
  const parent = (name: string) =>
    `<packaging>pom</packaging><parent><groupId>test</groupId><artifactId>${name}</artifactId><version>1</version></parent>`;
  const CENTRAL = 'https://repo.maven.apache.org/maven2';

  // With a private registry, the sandbox's trust store also holds the stand-in's certificate.
  beforeEach(() => {
    net.logins.set('private.test', BASIC);
    net.home.write({
      '.m2/settings.xml': `<settings>
        <servers><server><id>acme</id><username>me</username><password>${TOKEN}</password></server></servers>
        <profiles><profile><id>acme</id><repositories><repository><id>acme</id><url>https://private.test/m2</url></repository></repositories></profile></profiles>
        <activeProfiles><activeProfile>acme</activeProfile></activeProfiles>
      </settings>`,
    });
  });

  test('Maven', async () => {
    net.serve({
      [`${CENTRAL}/test/left/1/left-1.pom`]: pom('left', '<packaging>pom</packaging>'),
      'https://private.test/m2/test/own/1/own-1.pom': pom('own', parent('left')),
    });
    const folder = net.project({ 'pom.xml': pom('app', parent('own')) }, TOOLCHAINS);
    expect(await inside(folder, 'mvn -B validate', 'mvn -B validate')).toContain('BUILD SUCCESS');
    expect(net.home.has('.m2/repository')).toBe(false);
  });

  test('Gradle', async () => {
    const jar = net.pack(
      { 'Left.java': 'public class Left { public static String name = "left"; }' },
      `javac Left.java; ${ZIP('Left.class')}`,
    );
    net.serve({
      [`${CENTRAL}/test/left/1/left-1.pom`]: pom('left'),
      [`${CENTRAL}/test/left/1/left-1.jar`]: jar,
    });
    const root = net.project(
      {
        'settings.gradle': 'include "app"',
        'app/build.gradle':
          'plugins { id "application" }\nrepositories { mavenCentral() }\ndependencies { implementation "test:left:1" }\napplication { mainClass = "App" }',
        'app/src/main/java/App.java':
          'class App { public static void main(String[] all) { System.out.println("got " + Left.name); } }',
      },
      TOOLCHAINS,
    );
    expect(await inside(root.within('app'), 'gradle -q run')).toContain('got left');
  });
});
