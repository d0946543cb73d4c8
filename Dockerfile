FROM node:22.20.0-bookworm-slim AS build
WORKDIR /opt/tenuto
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22.20.0-bookworm-slim
# Add the programs that your flows run, here or in an image that starts from this one.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates curl git procps ripgrep socat \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/tenuto/package.json /opt/tenuto/
COPY --from=build /opt/tenuto/node_modules /opt/tenuto/node_modules
COPY --from=build /opt/tenuto/library /opt/tenuto/library
COPY --from=build /opt/tenuto/dist /opt/tenuto/dist
RUN ln -s /opt/tenuto/dist/cli/main.js /usr/local/bin/tenuto \
  && install -d -o node -g node -m 0700 /var/lib/tenuto /project

USER node
ENV TENUTO_HOME=/var/lib/tenuto
WORKDIR /project
# Each container gets its own of both, and keeps them when it is restarted or recreated.
VOLUME ["/var/lib/tenuto", "/project"]
ENTRYPOINT ["tenuto"]
CMD ["worker"]
