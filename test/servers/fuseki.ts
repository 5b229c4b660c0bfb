import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cached, mavenDependency } from './cache.js';
import { freePort, LOOPBACK, launch, type Server } from './process.js';

/** The last release that runs on Java 17. */
const VERSION = '5.6.0';

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>test</groupId>
  <artifactId>fuseki</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.jena</groupId>
      <artifactId>jena-fuseki-main</artifactId>
      <version>${VERSION}</version>
    </dependency>
    <!-- Optional for the library, but its command line does not start without it. -->
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-slf4j2-impl</artifactId>
      <version>2.25.2</version>
    </dependency>
  </dependencies>
</project>
`;

/**
 * Starts Fuseki with one writable in-memory dataset, whose default graph is apart from its named graphs. `own` gives
 * instead a configuration file, and the name of its service with a `sparql` endpoint.
 */
export async function startFuseki(own?: { file: string; name: string }): Promise<Server> {
  const entry = await cached(`fuseki-${VERSION}`, async (folder) => {
    writeFileSync(join(folder, 'pom.xml'), POM);
    await mavenDependency('copy-dependencies', { includeScope: 'runtime', outputDirectory: 'lib' }, folder);
  });
  return launch('fuseki', async () => {
    const port = await freePort();
    const url = `http://${LOOPBACK}:${port}/${own?.name ?? 'test'}/sparql`;
    const jvm = ['-Xmx2g', '-XX:+UseParallelGC', '-Djava.net.preferIPv4Stack=true', '-cp', join(entry, 'lib', '*')];
    const fuseki = [
      'org.apache.jena.fuseki.main.cmds.FusekiMainCmd',
      '--localhost',
      `--port=${port}`,
      ...(own ? [`--config=${own.file}`] : ['--mem', '/test']),
    ];
    return { command: 'java', args: [...jvm, ...fuseki], url, readyUrl: `${url}?query=ASK%7B%7D` };
  });
}
