import { type EntityInfo, IndexOrchestrator } from '../index.js';
import { formatBatching } from './format.js';
import { type CommonOptions, configFile, show } from './options.js';

function formatCheck({ entities }: { entities: EntityInfo[] }): string {
  const lines = entities.flatMap(({ name, index, queries, following }) => [
    `${name} → ${index}`,
    ...queries.map((query) => `  ${query.name} is asked ${formatBatching(query)}`),
    ...following.map(({ name: file, reason }) =>
      reason
        ? `  ${file}: all documents are built again for ${reason}`
        : `  ${file}: a change is followed to the documents that read it`,
    ),
  ]);
  return [...lines, 'The configuration is sound.'].join('\n');
}

export async function checkCommand(options: CommonOptions): Promise<number> {
  const orchestrator = await IndexOrchestrator.create(configFile(options), { resume: false });
  show({ entities: orchestrator.entities }, formatCheck, options);
  await orchestrator.close();
  return 0;
}
