FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
# `prepare` would build before the sources are here. Native modules come prebuilt.
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY src src
# Of the optional clients, those of `queue` stay.
RUN npm run build && npm pkg delete devDependencies.bullmq devDependencies.ioredis peerDependenciesMeta.bullmq peerDependenciesMeta.ioredis
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-slim
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json ./
COPY config config
COPY shapes shapes
COPY templates templates
COPY deploy/service.yaml deploy/
# The default configuration: the example's entities, on the servers that the environment names.
RUN sed -n '/^indexing:/,$p' config/config.yaml | cat deploy/service.yaml - > config.yaml
# A new volume takes its owner from this folder. 1000 is `node`; Kubernetes can only tell from a number that it is not root.
RUN install -d -o 1000 -g 1000 .orchestrator
VOLUME /app/.orchestrator
USER 1000:1000
ENV NODE_ENV=production PORT=3000
EXPOSE 3000
# Not /ready: a restart would not bring a store back.
HEALTHCHECK --start-period=30s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/health`).then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]
# Without npm or a shell in between, SIGTERM reaches the service.
ENTRYPOINT ["node", "dist/cli/main.js"]
CMD ["serve", "--index"]
