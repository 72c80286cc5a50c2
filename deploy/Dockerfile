# The team service. Untested: no image has been built from this file.
# From the top of the repository: docker build -f deploy/Dockerfile -t pact-team .
FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml requirements-dev.txt README.md LICENSE ./
COPY src src
RUN python -m venv /opt/pact && /opt/pact/bin/pip install --no-cache-dir --constraint requirements-dev.txt '.[team]'

FROM python:3.13-slim
COPY --from=build /opt/pact /opt/pact
RUN useradd --system --uid 10001 pact
USER pact
ENV PATH=/opt/pact/bin:$PATH
EXPOSE 8750
HEALTHCHECK --interval=10s --start-period=20s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8750/health', timeout=5)"]
# It reads its database's URL from PACT_TEAM_DATABASE.
CMD ["pact", "team", "serve", "--host", "0.0.0.0", "--port", "8750"]
