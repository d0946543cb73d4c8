import { userInfo } from 'node:os';
import { join } from 'node:path';
import type { Variables } from '../../project/variables';

/** What a service manager is told to keep running. */
export interface Unit {
  name: string;
  argv: string[];
  log: string;
}

export interface ServiceManager {
  fileOf(name: string, home: string, variables: Variables): string;
  text(unit: Unit): string;
  /** The commands that start the unit now and at every login, and those that undo that. */
  start(name: string, file: string): string[][];
  stop(name: string): string[][];
  hint?: string;
}

/** In a unit's command line, `%` and `$` expand even inside quotes. */
const unitWord = (word: string): string => JSON.stringify(word).replace(/[%$]/g, '$&$&');

const systemd: ServiceManager = {
  fileOf: (name, home, { XDG_CONFIG_HOME }) =>
    join(XDG_CONFIG_HOME || join(home, '.config'), 'systemd', 'user', `${name}.service`),
  text: ({ argv }) => `[Unit]
Description=Tenuto's server and workers

[Service]
ExecStart=${argv.map(unitWord).join(' ')}
Restart=always
RestartSec=5
# The server, the workers and running steps outlive a restart of this unit.
KillMode=process

[Install]
WantedBy=default.target
`,
  start: (name) => [
    ['systemctl', '--user', 'daemon-reload'],
    ['systemctl', '--user', 'enable', `${name}.service`],
    ['systemctl', '--user', 'restart', `${name}.service`],
  ],
  stop: (name) => [['systemctl', '--user', 'disable', '--now', `${name}.service`]],
  hint: 'To have it start at boot, and go on when you log out: loginctl enable-linger',
};

const plistString = (text: string): string =>
  `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`;

const launchd: ServiceManager = {
  fileOf: (name, home) => join(home, 'Library', 'LaunchAgents', `${name}.plist`),
  text: ({ name, argv, log }) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${plistString(name)}
  <key>ProgramArguments</key><array>${argv.map(plistString).join('')}</array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>AbandonProcessGroup</key><true/>
  <key>StandardErrorPath</key>${plistString(log)}
</dict>
</plist>
`,
  start: (_, file) => [['launchctl', 'bootstrap', `gui/${userInfo().uid}`, file]],
  stop: (name) => [['launchctl', 'bootout', `gui/${userInfo().uid}/${name}`]],
};

export const MANAGERS: Partial<Record<NodeJS.Platform, ServiceManager>> = { linux: systemd, darwin: launchd };
