import { annotations, type CommandSpec, cwd, json, type Parameter } from '../../lib/cli/command';
import { COMMANDS } from '../../lib/main';
import { page, plain, table } from './markdown';

export function commandsPage(): string {
  const index = COMMANDS.map(({ name, summary }) => [`[\`${name}\`](#${name})`, plain(summary)]);
  return page('Commands', [
    table(['Command', 'Does'], index),
    'Every command also takes these. [The command line](../cli.md) covers output and exit codes.',
    parameterTable([cwd, json, annotations]),
    ...COMMANDS.flatMap(section),
  ]);
}

function section({ name, summary, description = '', parameters, examples }: CommandSpec): string[] {
  const lines = examples.map((example) => `# ${example.description}\ncdk8s-fleet ${example.command}`);
  return [
    `## ${name}`,
    plain(`${summary[0]?.toUpperCase()}${summary.slice(1)}. ${description}`.trim()),
    parameterTable(Object.values(parameters)),
    `\`\`\`sh\n${lines.join('\n')}\n\`\`\``,
  ];
}

function parameterTable(parameters: readonly Parameter[]): string {
  const rows = parameters.map(({ usage, description }) => [`\`${usage}\``, plain(description)]);
  return rows.length === 0 ? '' : table(['Takes', 'Meaning'], rows);
}
